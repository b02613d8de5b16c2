// Zips, with their times and modes. fflate packs and unpacks, but reads no checksum and no exact time.
import { unzipSync, type ZipOptions, ZipPassThrough, type Zippable, zipSync } from 'fflate';
import type { FileAttributes } from '../../apps/playground/worker/protocol.js';
import { errorMessage } from '../../util/error-message.js';
import { MAX_SITE_FILES, MAX_SITE_SIZE } from './host-channel.js';

export interface ZipEntry extends FileAttributes {
  bytes: Uint8Array;
}

/** By path. A folder's ends with a slash. */
export type ZipEntries = Map<string, ZipEntry>;

export interface ReadZipOptions {
  /** pagewire has compared its checksums before, which takes as long again as unpacking. */
  skipChecksums?: boolean;
}

interface Header extends FileAttributes {
  checksum: number;
  isEncrypted: boolean;
}

const [UNIX, MACOS] = [3, 19];
const [IS_FILE, IS_FOLDER] = [0o100000, 0o040000];
const SIGNATURES = { header: 0x02014b50, end: 0x06054b50, end64: 0x07064b50 };
/** The extra field with seconds since 1970. The header's own time is local, and has only even seconds. */
const EXACT_TIME = 0x5455;
const IN_ZIP64 = 0xffffffff;
/** Within what the header's own time can hold, in any time zone. */
const [EARLIEST, LATEST] = [Date.UTC(1980, 0, 2), Date.UTC(2043, 11, 30)];

const clamp = (value: number, least: number, most: number): number => Math.min(Math.max(value, least), most);

export function writeZip(entries: ZipEntries, level: ZipOptions['level']): Uint8Array<ArrayBuffer> {
  const zippable: Zippable = Object.create(null);
  for (const [path, { bytes, changedAt = Date.now(), mode }] of entries) {
    const time = Uint8Array.of(1, 0, 0, 0, 0);
    new DataView(time.buffer).setUint32(1, clamp(changedAt / 1000, 0, 2 ** 32 - 1), true);
    const kind = path.endsWith('/') ? IS_FOLDER : IS_FILE;
    const access = mode === undefined ? {} : { os: UNIX, attrs: (kind | mode) << 16 };
    zippable[path] = [bytes, { ...access, mtime: clamp(changedAt, EARLIEST, LATEST), extra: { [EXACT_TIME]: time } }];
  }
  return zipSync(zippable, { level }) as Uint8Array<ArrayBuffer>;
}

/** All of it as it was packed, or an error. */
export function readZip(zip: Uint8Array, { skipChecksums }: ReadZipOptions = {}): ZipEntries {
  if (!zip.length) throw new Error('The file is empty, and so not a zip. Download or export it again.');
  const headers = new Map<string, Header>();
  let [count, size] = [0, 0];
  // A first pass reads only the list, so that a zip which is too large is refused before it takes any memory.
  unlessDamaged(() => {
    const listed = headersOf(zip).values();
    unzipSync(zip, {
      filter({ name, originalSize, mtime }) {
        // A time that is yet to come is another time zone's.
        const changedAt = +mtime <= Date.now() ? +mtime : undefined;
        headers.set(name, { changedAt, ...(listed.next().value as Header) });
        count++;
        size += originalSize;
        return false;
      },
    });
    if (!listed.next().done) throw new Error('it lists more files than it counts');
  });
  if (count > MAX_SITE_FILES || size > MAX_SITE_SIZE)
    throw new Error(`The zip holds more than the limit of ${MAX_SITE_FILES} files or ${MAX_SITE_SIZE} bytes.`);
  if ([...headers.values()].some(({ isEncrypted }) => isEncrypted))
    throw new Error('The zip has a password. Pack it again without one.');

  return unlessDamaged(() => {
    const unzipped = unzipSync(zip);
    const entries: ZipEntries = new Map();
    for (const [path, { checksum, changedAt, mode }] of headers) {
      const bytes = unzipped[path] as Uint8Array;
      if (!skipChecksums && checksumOf(bytes) !== checksum) throw new Error(`${path} does not match its checksum`);
      entries.set(path, { bytes, changedAt, mode });
    }
    return entries;
  });
}

function unlessDamaged<Result>(read: () => Result): Result {
  try {
    return read();
  } catch (cause) {
    throw new Error(`The file is not a zip, or is damaged (${errorMessage(cause)}). Download or export it again.`);
  }
}

function checksumOf(bytes: Uint8Array): number {
  const file = Object.assign(new ZipPassThrough(''), { ondata() {} });
  file.push(bytes, true);
  return file.crc >>> 0;
}

/** The central directory, in fflate's order. The offsets are those of APPNOTE.TXT, 4.3. */
function headersOf(zip: Uint8Array): Header[] {
  const view = new DataView(zip.buffer, zip.byteOffset, zip.length);
  const [short, long] = [(at: number) => view.getUint16(at, true), (at: number) => view.getUint32(at, true)];
  let end = zip.length - 22;
  while (end >= 0 && long(end) !== SIGNATURES.end) end--;
  if (end < 0) throw new Error('its end is missing');
  const is64 = end >= 20 && long(end - 20) === SIGNATURES.end64;
  const [size, start] = is64
    ? [long(long(end - 12) + 40), long(long(end - 12) + 48)]
    : [long(end + 12), long(end + 16)];

  const headers: Header[] = [];
  for (
    let at = start;
    headers.length <= MAX_SITE_FILES && at < start + size;
    at += 46 + short(at + 28) + short(at + 30) + short(at + 32)
  ) {
    if (long(at) !== SIGNATURES.header) throw new Error('its list of files is broken');
    const [name, local] = [zip.subarray(at + 46, at + 46 + short(at + 28)), long(at + 42)];
    // No checksum covers a name, but it is there twice.
    const isSame = (): boolean =>
      short(local + 26) === name.length && name.every((byte, index) => byte === zip[local + 30 + index]);
    if (local !== IN_ZIP64 && !isSame()) throw new Error("a file's name is broken");

    const header: Header = { checksum: long(at + 16), isEncrypted: Boolean(short(at + 8) & 1) };
    if ([UNIX, MACOS].includes(view.getUint8(at + 5)) && short(at + 40)) header.mode = short(at + 40) & 0o777;
    const extras = at + 46 + name.length;
    for (let field = extras; field + 9 <= extras + short(at + 30); field += 4 + short(field + 2))
      if (short(field) === EXACT_TIME && short(field + 2) >= 5 && view.getUint8(field + 4) & 1)
        header.changedAt = long(field + 5) * 1000;
    headers.push(header);
  }
  return headers;
}
