import { FunctionError } from '../errors.ts';
import { meetsConstraint } from '../semver/constraint.ts';
import { changeVersion, checkLength, checkMetadata, checkPrerelease } from '../semver/version.ts';
import { compareVersions, formatVersion, parseVersion, type Edition, type Version } from '../semver/version.ts';
import { withMethods } from '../values/methods.ts';
import { STRING, UINT64, type GoType } from '../values/types.ts';
import { Pointer, Scalar, Struct, type Value } from '../values/value.ts';
import { define, type FunctionTable } from './define.ts';

const uint64 = (value: bigint) => new Scalar(UINT64, value);
const next = (segment: bigint) => BigInt.asUintN(64, segment + 1n);

function versionValue(version: Version): Struct<Version> {
  const { major, minor, patch, prerelease, metadata, original } = version;
  return new Struct(VERSION, [uint64(major), uint64(minor), uint64(patch), prerelease, metadata, original], version);
}

function versionMethods(type: GoType<Struct<Version>>): FunctionTable {
  const getter = (read: (version: Version) => Value) => define([type], ({ native }) => read(native));
  const release = (bump: (version: Version) => Partial<Version>) =>
    getter((version) => versionValue(changeVersion(version, { prerelease: '', metadata: '', ...bump(version) })));
  const setter = (field: 'prerelease' | 'metadata', check: (text: string, edition: Edition) => string) =>
    define([type, STRING], ({ native }, text) => {
      checkLength(`the ${field}`, text);
      return versionValue(changeVersion(native, { [field]: check(text, native.edition) }));
    });
  return {
    String: getter(formatVersion),
    Value: getter(formatVersion),
    Major: getter(({ major }) => uint64(major)),
    Minor: getter(({ minor }) => uint64(minor)),
    Patch: getter(({ patch }) => uint64(patch)),
    Prerelease: getter(({ prerelease }) => prerelease),
    Metadata: getter(({ metadata }) => metadata),
    IncMajor: release(({ major }) => ({ major: next(major), minor: 0n, patch: 0n })),
    IncMinor: release(({ minor }) => ({ minor: next(minor), patch: 0n })),
    IncPatch: release(({ patch, prerelease }) => ({ patch: prerelease === '' ? next(patch) : patch })),
    SetPrerelease: setter('prerelease', checkPrerelease),
    SetMetadata: setter('metadata', checkMetadata),
  };
}

const VERSION: GoType<Struct<Version>> = withMethods<Struct<Version>>(
  {
    name: 'semver.Version',
    kind: 'struct',
    fields: [
      ...['major', 'minor', 'patch'].map((name) => ({ name, type: UINT64 })),
      ...['pre', 'metadata', 'original'].map((name) => ({ name, type: STRING })),
    ],
    toJson: ({ native }: Struct<Version>) => formatVersion(native),
  },
  versionMethods,
);

function versionAt({ target }: Pointer): Version {
  if (target === null) throw new FunctionError('runtime error: invalid memory address or nil pointer dereference');
  return (target as Struct<Version>).native;
}

const VERSION_POINTER = withMethods<Pointer>({ name: '*semver.Version', kind: 'ptr', elem: VERSION }, (type) => {
  const comparing = (judge: (order: number) => Value) =>
    define([type, type], (left, right) => judge(compareVersions(versionAt(left), versionAt(right))));
  return {
    Original: define([type], (version) => versionAt(version).original),
    Compare: comparing((order) => order),
    Equal: define(
      [type, type],
      (left, right) => right.target !== null && compareVersions(versionAt(left), versionAt(right)) === 0,
    ),
    LessThan: comparing((order) => order < 0),
    LessThanEqual: comparing((order) => order <= 0),
    GreaterThan: comparing((order) => order > 0),
    GreaterThanEqual: comparing((order) => order >= 0),
  };
});

export const versionFunctions = (edition: Edition): FunctionTable => ({
  semver: define([STRING], function (text) {
    this.step(20 + (text.length >> 2));
    return new Pointer(VERSION_POINTER, versionValue(parseVersion(text, edition)));
  }),
  semverCompare: define([STRING, STRING], function (constraint, version) {
    this.step(20 + constraint.length * 2 + (version.length >> 2));
    return meetsConstraint(constraint, version, edition);
  }),
});
