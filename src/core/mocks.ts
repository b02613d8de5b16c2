// The types of mocks, which stand in for a server, from the driver up to the tool.

/** What a mock does with a request, after its delay. */
export type MockEffect =
  | { kind: 'answered'; status: number; body: string; contentType?: string }
  | { kind: 'failed' }
  /** The request goes on to the server. */
  | { kind: 'delayed' };

/** A rule for the requests of one tab. */
export interface Mock {
  /** The addresses that it is for. `*` stands for any text. */
  readonly url: string;
  /** In capitals. Without it, the mock is for every method. */
  readonly method?: string;
  readonly effect: MockEffect;
  readonly delayMs: number;
  /** What agents are told when a request has matched. */
  readonly note: string;
  matchesUrl(url: string): boolean;
}

/** A mock that is set in a tab. */
export interface ActiveMock {
  readonly mock: Mock;
  /** How many requests it has been applied to. */
  matched: number;
  /** How many more fitted it, and were left alone because debugging is not allowed for their documents. */
  refused: number;
}

/** Decides whether mocks may apply to a request. */
export interface MockPermission {
  /**
   * `documents` are the addresses of the document that sent the request, or that it would load, and of those around
   * that one.
   */
  allows(documents: string[]): boolean;
  /** What agents are told when a mock has left a request alone for that reason. */
  refusalNote(mock: Mock): string;
}

/** The mocks of a tab. They outlast the call, and the tab's documents. */
export interface MocksDriver {
  list(): readonly ActiveMock[];
  /** Replaces the tab's mocks. A request gets the last one that fits it. Resolves once they are in force. */
  set(mocks: readonly ActiveMock[], permission: MockPermission): Promise<void>;
}

/** The part of `Automation` that sets mocks. */
export interface MocksAutomation {
  /** The tab's mocks, oldest first. */
  listMocks?(): Promise<readonly ActiveMock[]>;
  /** Replaces the tab's mocks. One that is set already keeps its counts. */
  setMocks?(mocks: readonly Mock[], refusalNote: MockPermission['refusalNote']): Promise<void>;
}
