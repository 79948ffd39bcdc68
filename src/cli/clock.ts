/** The build puts this in place of the global, whose first use loads a dozen of Node's modules. */
export const performance = { now: (): number => process.uptime() * 1000 };
