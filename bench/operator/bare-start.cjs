// The floor of start-up: a new process that connects, lists each path's objects and prints when it had them all.
const { readFileSync } = require('node:fs');
const { connect } = require('node:http2');

const { url, certificateFile, lists } = JSON.parse(process.argv[2]);
const session = connect(url, { ca: readFileSync(certificateFile), settings: { initialWindowSize: 8 << 20 } });
session.on('connect', () => session.setLocalWindowSize(8 << 20));

async function list({ path, accept = 'application/json' }) {
  const stream = session.request({ ':path': path, accept, authorization: `Bearer ${process.env.TOKEN}` });
  return JSON.parse(Buffer.concat(await stream.toArray())).items.length;
}

Promise.all(lists.map(list)).then((counts) => {
  console.log(JSON.stringify({ endedAt: Date.now(), counts }));
  session.destroy();
});
