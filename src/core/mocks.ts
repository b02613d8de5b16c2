export type MocksDriver = {};

export type MocksAutomation = {};
