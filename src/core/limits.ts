// Every limit, in one place; docs/limits.md lists them all. Text is measured in characters, as JSON.
// They are separate constants so that a page bundle carries only those that it uses.

export const MAX_TOOLS_PER_DOCUMENT = 5000;
export const MAX_NAME_LENGTH = 256;
export const MAX_DESCRIPTION_SIZE = 32_768;
export const MAX_SCHEMA_SIZE = 262_144;
export const MAX_SCHEMA_DEPTH = 64;
export const MAX_LIST_SIZE = 4_194_304;
/** The lists of all documents together. */
export const MAX_HELD_LISTS_SIZE = 67_108_864;
/** How many times its own size a schema may grow as its references are written out. */
export const MAX_SCHEMA_GROWTH = 16;
/** A schema in the form that providers take. */
export const MAX_LISTED_SCHEMA_SIZE = 1_048_576;
/** In bytes as sent: any message to an MCP client, and the pages' tools in its list. */
export const MAX_MESSAGE_SIZE = 9_437_184;
export const MAX_MCP_LIST_SIZE = 8_388_608;
/** In bytes, of a list for a REST client. */
export const MAX_REST_LIST_SIZE = 67_108_864;
/** Of a page's or a frame's address in a list. A browser takes two million characters. */
export const MAX_LISTED_ADDRESS_LENGTH = 16_384;
/** Of a stdio client, in bytes: one request, the answers that it has not read, and the requests that wait for that. */
export const MAX_STDIO_REQUEST_SIZE = 10_485_760;
export const MAX_BACKLOG_SIZE = 536_870_912;
export const MAX_WAITING_REQUESTS_SIZE = 33_554_432;
/** Its requests whose answers may be on their way. So many of the largest size fit in the backlog. */
export const MAX_FRESH_REQUESTS = 56;
/** Once the client has gone or a signal has come: how long the last output may take, and the whole exit. */
export const MAX_LAST_OUTPUT_MS = 1000;
export const MAX_EXIT_MS = 10_000;
export const MAX_INPUT_SIZE = 4_194_304;
export const MAX_VALUE_DEPTH = 256;
/** Below the 10 MiB at which MCP clients drop a stdio connection. In UTF-8 bytes where it leaves as MCP. */
export const MAX_RESULT_SIZE = 8_388_608;
/** Of one outcome: how many notes, and how long each one, or the address that it went to, may be. */
export const MAX_NOTES = 20;
export const MAX_NOTE_LENGTH = 2048;
export const MAX_CDP_MESSAGE_SIZE = 67_108_864;
/** In bytes. Clients stop at about 25,000 tokens, or at 40,000 characters. A list names its next part. */
export const MAX_BUILT_IN_ANSWER_SIZE = 36_000;
/** In bytes, of what one answer tells of changes. */
export const MAX_NEWS_SIZE = 8000;
/** Dialogs and downloads that wait to be told. */
export const MAX_REPORTS = 100;
/** Clients without a session, each of which is told of changes once. */
export const MAX_NAMED_CLIENTS = 1000;
/** Of one client: the ended calls whose answers it may not have seen, and how much of each answer is kept. */
export const MAX_ABANDONED_CALLS = 100;
export const MAX_ABANDONED_RESULT_LENGTH = 1000;
/** An MCP call that follows a running, identical one by more than this is taken for a retry. */
export const MAX_PARALLEL_CALL_GAP_MS = 5000;
/** An MCP client may have timed out on a call that took this long, and its retry may come this long after the end. */
export const MIN_SLOW_CALL_MS = 30_000;
export const MAX_SLOW_CALL_MEMORY_MS = 300_000;
/** How long an answer waits for a page that is still at work, and for one that says so with `waitForToolsUntil`. */
export const MAX_SETTLING_MS = 3000;
export const MAX_HOLD_MS = 5000;
/** How long a document that is not parsed yet may make no headway, before its wait is left to the hub. */
export const MAX_STALL_MS = 5000;
/** What providers take: characters of base64, and pixels. */
export const MAX_IMAGE_SIZE = 5_242_880;
export const MAX_IMAGE_SIDE = 8000;
/** Those that the person is asked about. MCP clients give up after eight rounds of questions. */
export const MAX_DIALOGS_PER_CALL = 5;
/** How long an MCP client may take to come back with the person's answer. */
export const MAX_QUESTION_MS = 600_000;
/** In a headless browser, where nobody sees them come: how many, and the bytes of one file. */
export const MAX_DOWNLOADS_PER_MINUTE = 100;
export const MAX_DOWNLOAD_SIZE = 4_294_967_296;
/** Of one document, as it is read: elements that are drawn, their nesting, and characters of Markdown. */
export const MAX_READ_ELEMENTS = 500_000;
export const MAX_READ_DEPTH = 600;
export const MAX_READING_SIZE = 16_777_216;
/** Of one document, the text that a reading cuts short, and that is still searched and compared. */
export const MAX_CLIPPED_SIZE = 4_194_304;
/** In bytes. With its heading and the news, a part stays under 30,000 characters. */
export const MAX_READING_PART_SIZE = 20_000;
/** Of one document, the elements that are found to be clickable by their listeners alone, and the shadow roots that are searched for them. */
export const MAX_CLICK_LISTENERS = 10_000;
export const MAX_SHADOW_ROOTS = 300;
/** How long a page may be too busy to be read or acted on, and how long a frame may hold up the rest. */
export const MAX_PAGE_BUSY_MS = 15_000;
export const MAX_FRAME_BUSY_MS = 5000;
/** How long a navigation may wait for its server, unless the user sets another time. */
export const DEFAULT_NAVIGATION_TIMEOUT_MS = 30_000;
/** The longest animation whose end a reading waits for. */
export const MAX_ANIMATION_MS = 1000;
export const MAX_STEPS = 100;
/** How long a step waits for its target to be ready, and a `wait` step for its text. */
export const MAX_TARGET_WAIT_MS = 3000;
export const MAX_TEXT_WAIT_MS = 15_000;
/** How long a saved tool's step waits for its target in a page that is still at work. */
export const MAX_SAVED_TARGET_WAIT_MS = 30_000;
/** Of the steps that have been run, the references, fields and passwords that are kept in mind for a tool that is saved later. */
export const MAX_REMEMBERED_STEPS = 10_000;
/** Of the folder of site tools: its files and folders, how deep they lie, and the bytes of one file. */
export const MAX_SITE_TOOL_ENTRIES = 20_000;
export const MAX_SITE_TOOL_DEPTH = 8;
export const MAX_SITE_TOOL_FILE_SIZE = 8_000_000;
/** In bytes, of all its tools together: each is kept in memory. */
export const MAX_SITE_TOOLS_SIZE = 134_217_728;
/** Of a step's target, and of a query. */
export const MAX_TARGET_LENGTH = 1000;
/** One command that a custom tool sends to the browser. */
export const MAX_HELPER_COMMAND_MS = 30_000;
/** The latest events of one call of a custom tool, which `drainEvents` gives. */
export const MAX_DRAINED_EVENTS = 500;
/** Of one call of a custom tool: the screenshots that it saves, and the clicks of one `click`. */
export const MAX_SAVED_SCREENSHOTS = 100;
export const MAX_CLICK_COUNT = 100;
/** What `httpGet` reads, in bytes, once it is unpacked. */
export const MAX_FETCHED_SIZE = 8_388_608;
/** Of one entry. */
export const MAX_CONSOLE_TEXT = 1500;
/** Of one document: the errors that are kept of each kind (logged, uncaught, the browser's own), and its other messages. */
export const MAX_CONSOLE_ERRORS = 1000;
export const MAX_CONSOLE_MESSAGES = 1000;
/** What models take without scaling it down again. */
export const MAX_SCREENSHOT_SIDE = 1568;
export const MAX_SCREENSHOT_PIXELS = 1_150_000;
export const MAX_CHANGES_PER_SECOND = 20;
export const MAX_NAMES_PER_ORIGIN = 20_000;
/** Names are kept for good, and a tab can go through any number of origins. */
export const MAX_NAMES_PER_PAGE = 100_000;
export const MAX_FRAMES_PER_PAGE = 200;
export const MAX_PAGES = 500;
/** In a headless browser, which blocks none. */
export const MAX_POP_UPS_PER_PAGE = 20;
export const MAX_PENDING_CALLS_PER_PAGE = 1000;
/** The large arguments of all calls that are under way. */
export const MAX_PENDING_INPUT_SIZE = 67_108_864;
export const MAX_VALIDATION_MS = 250;
/** Calls that wait for their turn at a schema that is slow to check. */
export const MAX_QUEUED_CHECKS = 100;
/** How long a site's registry may take to list its tools. */
export const MAX_LISTING_MS = 2000;
/** An HTTP request's body, in bytes. */
export const MAX_BODY_SIZE = 4_194_304;
/** The `input` of a REST call, in bytes. */
export const MAX_REST_INPUT_SIZE = 1_048_576;
export const MAX_MCP_SESSIONS = 1000;
/** How long an MCP session over HTTP is kept with no request or stream open. */
export const MAX_SESSION_IDLE_MS = 1_800_000;
/** Messages that wait for a client that does not read its event stream. */
export const MAX_UNREAD_EVENTS = 10_000;
/** Bytes of all HTTP responses and events that their clients have not read. */
export const MAX_UNREAD_RESPONSES_SIZE = 536_870_912;
export const MAX_LOGGED_CALLS = 1000;
/** The secrets that are looked for in a logged text: of earlier calls, and of its own call. */
export const MAX_MASKED_SECRETS = 1000;
/** Of a logged call's input, and of its result. */
export const MAX_LOGGED_TEXT = 2000;
export const MAX_TOOLS_WITH_STATS = 2000;
/** Tools whose name and page the log can still give for a stale reference. */
export const MAX_REMEMBERED_TOOLS = 5000;
export const MAX_PENDING_CONSENTS = 100;
/** How long a question that has just appeared or moved takes no answer. Longer than a double click. */
export const MIN_QUESTION_SHOWN_MS = 600;
/** One message between frames, to a worker or through the relay. A result's escapes can double its size. */
export const MAX_WIRE_MESSAGE_SIZE = 20_000_000;
/** Lists and page facts from one tab of the relay. Past it, the tab is not read for a second. */
export const MAX_RELAY_NOTICES_PER_SECOND = 200;
/** Sockets of tabs on one relay, with those that have not yet listed their tools. */
export const MAX_RELAY_TABS = 500;
/** How long the tools of a tab whose connection broke stay listed, so that a quick return changes nothing. */
export const MAX_RECONNECT_MS = 2000;
/** How long a list or a call waits for the extension, after pagewire has started or the link has broken. */
export const MAX_EXTENSION_WAIT_MS = 3000;
/** Requests to the model for one question, unless the site or the user sets another number. */
export const DEFAULT_MAX_TURNS = 16;
export const MAX_CALLS_PER_TURN = 128;
export const MAX_QUESTION_SIZE = 262_144;
/** Of one tool result, as a model gets it. The rest is cut off, and the model is told. */
export const MAX_MODEL_RESULT_SIZE = 100_000;
/** The latest pictures from tools, in one request to a model. Anthropic takes more only if they are small. */
export const MAX_MODEL_IMAGES = 20;
/** Characters of a page's tools in one request to the model, which is about 130,000 tokens. */
export const MAX_MODEL_TOOLS_SIZE = 524_288;
/** The text of one reply of a model, and the whole stream that carries it. */
export const MAX_ANSWER_SIZE = 1_048_576;
export const MAX_MODEL_STREAM_SIZE = 67_108_864;
/** How long a model may send nothing. A local one can take minutes to load. */
export const MAX_MODEL_SILENCE_MS = 300_000;
/** How long it may send nothing before the chat says so, and offers to ask again. */
export const MAX_UNTOLD_SILENCE_MS = 5000;
/** A request to the development proxy, in bytes. */
export const MAX_MODEL_REQUEST_SIZE = 16_777_216;
/** How long after a page was left the next one still goes on with the answer by itself. */
export const MAX_RESUME_MS = 60_000;
/** How long a page that is back from the browser's cache waits for the one before to store the conversation. */
export const MAX_HANDOVER_MS = 1000;
/** How long the chat holds an answer back for a navigation that has begun. */
export const MAX_LEAVING_MS = 10_000;
/** How long the chat may parse an answer as Markdown before it shows it as plain text. */
export const MAX_MARKDOWN_MS = 1000;
/** In bytes. */
export const MAX_EVALS_FILE_SIZE = 4_194_304;
/** How long one run's calls may take to be matched, or one call's arguments to be made up. */
export const MAX_MATCHING_MS = 5000;
/** Those that are kept of one run of a case. */
export const MAX_UNCAUGHT_EXCEPTIONS = 1000;
/** One request or script of the playground's PHP. */
export const MAX_PHP_MS = 30_000;
/** What one request or script may print, in bytes. */
export const MAX_PHP_OUTPUT_SIZE = 134_217_728;
/** A site's start, and its Blueprint. */
export const MAX_SITE_START_MS = 300_000;
export const MAX_NAVIGATION_MS = 60_000;
export const MAX_REDIRECTS = 20;
/** In bytes: a site, a zip of one, and what that unpacks to. */
export const MAX_SITE_SIZE = 536_870_912;
/** In a site, or a zip of one. */
export const MAX_SITE_FILES = 100_000;
export const MAX_SITE_NAME_LENGTH = 200;
/** In one tab. */
export const MAX_TEMPORARY_SITES = 20;
/** Sites of one tab whose PHP stays running. Another one's starts again when it is needed. */
export const MAX_AWAKE_SITES = 4;
export const MAX_KEPT_EMAILS = 200;
export const MAX_KEPT_EMAILS_SIZE = 67_108_864;
/** In bytes, of the emails or the console messages in one answer. The latest are given. */
export const MAX_TOLD_HISTORY_SIZE = 2_097_152;
/** The text or the HTML of one email, and the log of one script. */
export const MAX_TOLD_TEXT = 100_000;
/** Of PHP's log: the latest entries that a site keeps, and those that one answer names. */
export const MAX_KEPT_PHP_ERRORS = 2000;
export const MAX_TOLD_PHP_ERRORS = 10;
/** One mounted folder: its files and folders, and their bytes. */
export const MAX_MOUNT_FILES = 20_000;
export const MAX_MOUNT_SIZE = 209_715_200;
/** A file of a mount that is searched for a private key. */
export const MAX_KEY_FILE_SIZE = 1_048_576;
/** All of them together, which leaves a site room for WordPress. */
export const MAX_ALL_MOUNTS_FILES = 80_000;
export const MAX_ALL_MOUNTS_SIZE = 419_430_400;
/** Exports and imports that one tab has under way, and their bytes. */
export const MAX_OPEN_PARCELS = 8;
export const MAX_OPEN_PARCELS_SIZE = 1_073_741_824;
export const MAX_SHOWN_CALLS = 200;
export const MAX_BLUEPRINT_SIZE = 16_777_216;
/** How long the server of a release may take to begin its answer, and to end it. */
export const MAX_RELEASE_WAIT_MS = 5000;
export const MAX_RELEASE_DOWNLOAD_MS = 600_000;
/** How long a call waits for a playground tab that has just been opened. */
export const MAX_TAB_WAIT_MS = 30_000;
/** How long the one-time code in a playground's link is valid. */
export const MAX_LINK_CODE_AGE_MS = 600_000;
/** How long a call waits for its answer after its tab has closed the socket to navigate. */
export const MAX_LATE_ANSWER_MS = 1000;
/** A custom tool's file, or a batch that is posted: its bytes, its tools, and the patterns of each. */
export const MAX_CUSTOM_SOURCE_SIZE = 8_000_000;
export const MAX_TOOLS_PER_SOURCE = 500;
export const MAX_URL_PATTERNS = 100;
export const MAX_URL_PATTERN_LENGTH = 2048;
/** The request that posts one, in bytes. JSON's escapes can double a source's size. */
export const MAX_CUSTOM_BODY_SIZE = 16_777_216;
/** What posted tools may hold together, in characters of source and definitions. */
export const MAX_POSTED_SIZE = 67_108_864;
export const MAX_EVALUATION_MS = 5000;
/** In bytes, for one evaluation or call. */
export const MAX_SANDBOX_MEMORY = 268_435_456;
/** Calls of `cdp` tools at one time. Each has a thread. */
export const MAX_SANDBOXES = 32;
/** Helper calls and timers of one call that are under way. */
export const MAX_SANDBOX_WAITS = 1000;
/** Of one message from a sandbox, and of all its helper calls that are under way. */
export const MAX_SANDBOX_MESSAGE_SIZE = 16_777_216;
/** In bytes, of a `cdp` tool's output and of its error. Both are Kernel's. */
export const MAX_CUSTOM_OUTPUT_SIZE = 1_048_576;
export const MAX_CUSTOM_ERROR_SIZE = 65_536;
