export type RequestLogDriver = {};

export type RequestLogAutomation = {};
