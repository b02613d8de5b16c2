export type EvaluationDriver = {};

export type EvaluationAutomation = {};
