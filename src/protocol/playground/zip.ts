// Reads and writes zips with their files' times and modes. fflate compresses and writes. Its own reader gives no
// checksums, exact times or encryption flags, so the central directory is read here, as APPNOTE.TXT 4.3 lays it out.
// zip.js gives all three, but it opens web streams for each file and takes about eight times as long over a WordPress.
import { inflateSync, strFromU8, type ZipOptions, ZipPassThrough, type Zippable, zipSync } from 'fflate';
import { errorMessage } from '../../util/error-message.js';
import { type FileAttributes, MAX_SITE_FILES, MAX_SITE_SIZE } from './site-files.js';

/** One file or folder of a zip, unpacked. */
export interface ZipEntry extends FileAttributes {
  bytes: Uint8Array;
}

/** A zip's entries by path. A folder's path ends with a slash. */
export type ZipEntries = Map<string, ZipEntry>;

export interface ReadZipOptions {
  /** For a zip that pagewire has verified before. Verifying takes about as long again as unpacking. */
  skipChecksums?: boolean;
}

/** An entry as the central directory describes it. */
interface PackedEntry extends FileAttributes {
  path: string;
  method: number;
  packed: Uint8Array;
  /** The unpacked size that the zip claims. No more than this is ever unpacked. */
  size: number;
  checksum: number;
  isEncrypted: boolean;
}

const [UNIX, MACOS] = [3, 19];
const [IS_FILE, IS_FOLDER] = [0o100000, 0o040000];
const [STORED, DEFLATED] = [0, 8];
const [IS_ENCRYPTED, IS_UTF8] = [0x1, 0x800];
const SIGNATURES = { header: 0x02014b50, end: 0x06054b50, end64: 0x07064b50 };
/** The extra field with seconds since 1970. The header's own MS-DOS time is local, and has only even seconds. */
const EXACT_TIME = 0x5455;
/** The extra field with the 64-bit form of each size or offset that the header gives as `IN_ZIP64`. */
const ZIP64 = 0x0001;
const IN_ZIP64 = 0xffffffff;
/** The range that an MS-DOS time can hold, in any time zone. */
const [EARLIEST, LATEST] = [Date.UTC(1980, 0, 2), Date.UTC(2043, 11, 30)];

const clamp = (value: number, least: number, most: number): number => Math.min(Math.max(value, least), most);

/** Packs entries at a deflate `level`, where 0 only stores them. */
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

/** Unpacks a whole zip. Throws if it is damaged, has a password, or is over a site's limits. */
export function readZip(zip: Uint8Array, { skipChecksums }: ReadZipOptions = {}): ZipEntries {
  if (!zip.length) throw new Error('The file is empty, and so not a zip. Download or export it again.');
  // The limits are checked before anything is unpacked, so that a zip bomb takes no memory.
  const listed = unlessDamaged(() => readCentralDirectory(zip));
  if (listed.length > MAX_SITE_FILES || listed.reduce((sum, { size }) => sum + size, 0) > MAX_SITE_SIZE)
    throw new Error(`The zip holds more than the limit of ${MAX_SITE_FILES} files or ${MAX_SITE_SIZE} bytes.`);
  if (listed.some(({ isEncrypted }) => isEncrypted))
    throw new Error('The zip has a password. Pack it again without one.');
  return unlessDamaged(() => {
    const entries: ZipEntries = new Map();
    for (const entry of listed) {
      const { path, checksum, changedAt, mode } = entry;
      const bytes = unpack(entry);
      if (!skipChecksums && crc32(bytes) !== checksum) throw new Error(`${path} does not match its checksum`);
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

function unpack({ method, packed, size }: PackedEntry): Uint8Array {
  if (method === DEFLATED) return inflateSync(packed, { out: new Uint8Array(size) });
  if (method === STORED) return new Uint8Array(packed.subarray(0, size));
  throw new Error(`unknown compression type ${method}`);
}

function crc32(bytes: Uint8Array): number {
  const file = Object.assign(new ZipPassThrough(''), { ondata() {} });
  file.push(bytes, true);
  return file.crc >>> 0;
}

/** Lists a zip's entries without unpacking any. It stops one past `MAX_SITE_FILES`. */
function readCentralDirectory(zip: Uint8Array): PackedEntry[] {
  const view = new DataView(zip.buffer, zip.byteOffset, zip.length);
  const uint16 = (at: number): number => view.getUint16(at, true);
  const uint32 = (at: number): number => view.getUint32(at, true);
  const uint64 = (at: number): number => uint32(at) + uint32(at + 4) * 2 ** 32;

  let end = zip.length - 22;
  while (end >= 0 && uint32(end) !== SIGNATURES.end) end--;
  if (end < 0) throw new Error('its end is missing');
  const end64 = end >= 20 && uint32(end - 20) === SIGNATURES.end64 ? uint64(end - 12) : undefined;
  const [count, length, start] =
    end64 === undefined
      ? [uint16(end + 8), uint32(end + 12), uint32(end + 16)]
      : [uint64(end64 + 32), uint64(end64 + 40), uint64(end64 + 48)];

  function readEntry(at: number): PackedEntry {
    if (uint32(at) !== SIGNATURES.header) throw new Error('its list of files is broken');
    const [flags, name] = [uint16(at + 8), zip.subarray(at + 46, at + 46 + uint16(at + 28))];
    let [size, packedSize, local] = [uint32(at + 24), uint32(at + 20), uint32(at + 42)];
    let changedAt = fromDosTime(uint16(at + 14), uint16(at + 12));
    const extras = at + 46 + name.length;
    for (let field = extras; field + 9 <= extras + uint16(at + 30); field += 4 + uint16(field + 2)) {
      if (uint16(field) === EXACT_TIME && uint16(field + 2) >= 5 && view.getUint8(field + 4) & 1)
        changedAt = uint32(field + 5) * 1000;
      if (uint16(field) !== ZIP64) continue;
      let widened = 0;
      const widen = (value: number): number => (value === IN_ZIP64 ? uint64(field + 4 + 8 * widened++) : value);
      [size, packedSize, local] = [widen(size), widen(packedSize), widen(local)];
    }
    // No checksum covers a name, but the entry's local header repeats it.
    if (uint16(local + 26) !== name.length || name.some((byte, index) => byte !== zip[local + 30 + index]))
      throw new Error("a file's name is broken");
    const data = local + 30 + name.length + uint16(local + 28);
    if (data + packedSize > zip.length) throw new Error('invalid zip data');
    const hasMode = [UNIX, MACOS].includes(view.getUint8(at + 5)) && uint16(at + 40);
    return {
      path: strFromU8(name, !(flags & IS_UTF8)),
      method: uint16(at + 10),
      packed: zip.subarray(data, data + packedSize),
      size,
      checksum: uint32(at + 16),
      isEncrypted: Boolean(flags & IS_ENCRYPTED),
      changedAt,
      mode: hasMode ? uint16(at + 40) & 0o777 : undefined,
    };
  }

  const entries: PackedEntry[] = [];
  for (let at = start; at < start + length; at += 46 + uint16(at + 28) + uint16(at + 30) + uint16(at + 32))
    if (entries.push(readEntry(at)) > MAX_SITE_FILES) return entries;
  if (entries.length !== count)
    throw new Error(`it lists ${entries.length > count ? 'more' : 'fewer'} files than it counts`);
  return entries;
}

/** An MS-DOS time is local. One that lies in the future was written in another time zone, and is dropped. */
function fromDosTime(date: number, time: number): number | undefined {
  const day = [(date >> 9) + 1980, ((date >> 5) & 15) - 1, date & 31] as const;
  const ms = new Date(...day, time >> 11, (time >> 5) & 63, (time & 31) * 2).getTime();
  return ms <= Date.now() ? ms : undefined;
}
