export type EmulationDriver = {};

export type EmulationAutomation = {};
