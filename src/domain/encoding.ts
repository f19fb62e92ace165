// Tells the encoding of text that is not UTF-8. Source code often has only a word or two outside ASCII, too little for
// detectors made for prose, so each encoding is scored by how likely its reading of those words is.

export interface Encoding {
  /** A label that `TextDecoder` knows. `utf-8` is for a file with some lines that are not. */
  name: string;
  /** False for a best guess. */
  certain: boolean;
}

/** How a kind of script spreads over its letters, and how they stand beside others. All but `size` are chances. */
interface Script {
  /** The share of the `frequent` letters. */
  frequent: number;
  /** How many other usual letters there are. */
  size: number;
  besideAscii: number;
  afterOwn: number;
}

const LATIN: Script = { frequent: 0.9, size: 60, besideAscii: 1, afterOwn: 0.1 };
const ALPHABET: Script = { frequent: 0.8, size: 25, besideAscii: 0.01, afterOwn: 1 };
const CJK: Script = { frequent: 0.6, size: 3000, besideAscii: 0.2, afterOwn: 1 };

const WESTERN = /[\xa0-\xffœš€‘’“”„–—…•™]/;
const CENTRAL = /[\p{L}„“”–]/u;
const CZECH = "áéíýčěřšžů";
const POLISH = "ąćęłńóśż";
const CYRILLIC = "оеаинтсрвлкмдпуяы";
const JAPANESE =
  "のいをしますんでにはがとなるたせれてかっこりさくあきらもうつンルーイトスフッリクァラシタプドデジコレロパアグ定用名使合無数出行力指効値表示更新成作中不変文字失敗設最大必要日本語時間入理処取得件金額計算";
const HAN = /[\u3000-\u30ff\u4e00-\u9fff\uff01-\uff5e]/;

/** `prior` is how common the encoding is in repositories. One that serves several languages has a row for each. */
const CANDIDATES: [name: string, prior: number, script: Script, usual: RegExp, frequent: string][] = [
  ["windows-1252", 1, LATIN, WESTERN, "äöüß"],
  ["windows-1252", 1, LATIN, WESTERN, "éèàçêô«»’\xa0"],
  ["windows-1252", 1, LATIN, WESTERN, "áéíóúñãõçê"],
  ["windows-1252", 0.3, LATIN, WESTERN, "åäöøæ"],
  ["windows-1252", 0.5, LATIN, WESTERN, "©®°£€µ§’“”–—"],
  ["windows-1250", 0.2, LATIN, CENTRAL, CZECH],
  ["windows-1250", 0.2, LATIN, CENTRAL, POLISH],
  ["iso-8859-2", 0.05, LATIN, CENTRAL, CZECH],
  ["iso-8859-2", 0.05, LATIN, CENTRAL, POLISH],
  ["windows-1254", 0.02, LATIN, /\p{L}/u, "ıİşçğöü"],
  ["windows-1251", 0.5, ALPHABET, /[а-яёіїєґў«»№–—]/, CYRILLIC],
  ["koi8-r", 0.02, ALPHABET, /[а-яё]/, CYRILLIC],
  ["ibm866", 0.0005, ALPHABET, /[а-яё]/, CYRILLIC],
  ["windows-1253", 0.02, ALPHABET, /[ά-ώ]/, "αοιετνηρσπκμυλςίόάέή"],
  ["windows-1255", 0.01, ALPHABET, /[א-ת]/, "יוהלארתמבשנםעד"],
  ["windows-1256", 0.01, ALPHABET, /[،-ْ]/, "اليمونرتةبعدسفه"],
  ["windows-874", 0.01, ALPHABET, /[ก-๙]/, "านรอกเงมยลวดทสตะ่้ัีิ"],
  [
    "gb18030",
    1,
    CJK,
    HAN,
    "，。：的一是不了在有人中大为上个国我以要时来用们生到作地于出就分对成会可主发年动同能下过子说产种面方后多定行法所得经进等部度家加如理化高自实量现使点从业本去性好应开合还因其些然前外天日那事相全表间样与关各重新内数正你明看原利比或但第向此变条只没结解问意建公无系很情者最代已通并提直程果入常文总次式设及管件求基资级图接知将组见计别期根指区保回则任取据处世界文字名称户错误失败功输值参返类型号码单订价格金额录登请除删查询信息置测试始初库存",
  ],
  [
    "big5",
    0.3,
    CJK,
    HAN,
    "，。：的一是不了在有人中大為上個國我以要時來用們生到作地於出就分對成會可主發年動同能下過子說產種面方後多定行法所得經進等部度家加如理化高自實量現使點從業本去性好應開合還因其些然前外天日那事相全表間樣與關各重新內數正你明看原利比或但第向此變條只沒結解問意建公無系很情者最代已通並提直程果入常文總次式設及管件求基資級圖接知將組見計別期根指區保回則任取據處世界檔案字名稱戶錯誤失敗功輸值參料類型號碼單訂價格金額錄登請除刪查詢訊息置測試始初庫存",
  ],
  ["shift_jis", 0.7, CJK, HAN, `、。${JAPANESE}`],
  ["euc-jp", 0.1, CJK, HAN, `、。${JAPANESE}`],
  [
    "euc-kr",
    0.5,
    { ...CJK, frequent: 0.8, size: 1000 },
    /[가-힣]/,
    "이다는에을를의가하지니로고서한은기사어수리자시일정도대스인있없습합용파나아해으트전보들그성제상부적음되문과할만여라면요주소설입력션드치값오류명령중모원경우위키데터결함계작동실패번호름표변행선택금액안녕세필확등록삭조회처반환객품",
  ],
];

/** The two-byte letters outside each standard's set of everyday ones. */
const RARE_PAIRS: Record<string, RegExp> = {
  gb18030: /^[^\xa1-\xd7]|[^\xa1-\xfe]$/,
  big5: /^[^\xa1-\xc6]/,
  shift_jis: /^[^\x81-\x98]/,
  "euc-jp": /^[^\xa1-\xcf]/,
  "euc-kr": /^[^\xa1-\xc8]|[^\xa1-\xfe]$/,
};
const RARE = Math.log(0.01);

const SAMPLE_BYTES = 400;
/** The best reading must be this many times as likely as any other. */
const MARGIN = Math.log(10);
/** Below this mean chance of a byte, even the best reading is not text. */
const LEAST_CHANCE = Math.log(1 / 100);
const UNUSUAL = 1e-6;
const WORD = /[@-~]?[\x80-\xff][@-~\x80-\xff]*/g;
const DECLARATION = /(?:coding|charset)\s*[:=]?\s*["']?([\w-]+)/i;

/** `bytes` has one character for each byte, here and below. */
export function detectEncoding(bytes: string): Encoding {
  const words = sampleOf(bytes);
  const [sample, pairs] = [toBytes(words), words.match(/[\x81-\xfe]./g) ?? []];
  const declared = declaredIn(bytes);
  const readings = CANDIDATES.flatMap(([name, prior, ...model]) => {
    const text = decode(sample, name, false);
    const rare = pairs.filter((pair) => RARE_PAIRS[name]?.test(pair)).length;
    const weight = name === declared ? 1000 : prior;
    return text === null ? [] : [{ name, text, score: Math.log(weight) + rare * RARE + likelihood(text, ...model) }];
  });
  const text = new TextDecoder().decode(sample);
  const mixed = { name: "utf-8", text, score: likelihoodAsUtf8(text) };
  const [best = mixed, ...rest] = [mixed, ...readings].sort((a, b) => b.score - a.score);
  const rival = rest.find((other) => other.text !== best.text)?.score ?? -Infinity;
  const isText = best.score > LEAST_CHANCE * (sample.length + 1);
  return { name: best.name, certain: best !== mixed && isText && best.score - rival >= MARGIN };
}

/** A line that is not valid in the encoding is read as Windows-1252, so that different bytes stay different text. */
export function decodeAs(bytes: string, encoding: Encoding): { text: string; encoding: Encoding } {
  const text = decode(toBytes(bytes), encoding.name, true);
  if (text !== null) return { text, encoding };
  const read = (line: string): string =>
    decode(toBytes(line), encoding.name, true) ?? decode(toBytes(line), "windows-1252", false) ?? line;
  return {
    text: bytes.replace(/[^\n]+/g, (line) => (isAscii(line) ? line : read(line))),
    encoding: { ...encoding, certain: false },
  };
}

export function isAscii(text: string): boolean {
  return !/\P{ASCII}/u.test(text);
}

export function byteString(bytes: Uint8Array): string {
  let text = "";
  for (let at = 0; at < bytes.length; at += 8192) text += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return text;
}

function toBytes(text: string): Uint8Array {
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

/** Null for invalid bytes when `fatal`, and for an encoding that the runtime lacks. */
function decode(bytes: Uint8Array, name: string, fatal: boolean): string | null {
  try {
    const decoder = new TextDecoder(name, { fatal, ignoreBOM: false });
    // Without `stream`, some versions of Node read Windows-1252 as Latin-1 and lose the euro sign.
    return decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch {
    return null;
  }
}

/** The first distinct words that are not ASCII. */
function sampleOf(bytes: string): string {
  const words = new Set<string>();
  let length = 0;
  for (const [word] of bytes.matchAll(WORD)) {
    length += words.has(word) ? 0 : word.length;
    words.add(word);
    if (length > SAMPLE_BYTES) break;
  }
  return [...words].join(" ").slice(0, 2 * SAMPLE_BYTES);
}

/** As Python, Ruby, XML, HTML and CSS declare it at the top of a file. */
function declaredIn(bytes: string): string | null {
  const label = DECLARATION.exec(bytes.slice(0, 1024))?.[1] ?? "";
  try {
    return new TextDecoder(label.replace(/^latin-/i, "latin")).encoding.replace("gbk", "gb18030");
  } catch {
    return null;
  }
}

/** An ASCII character has a chance too, since some encodings take it for the second byte of a letter. */
const ASCII_CHANCE = 1 / 20;

/** The logarithm of the chance that someone who writes this script wrote this text. */
function likelihood(text: string, script: Script, usual: RegExp, frequent: string): number {
  let [sum, previous] = [0, " "];
  for (const character of text) {
    const [isOwn, followsOwn] = [character > "\x7f", previous > "\x7f"];
    const lower = character === "İ" ? character : character.toLowerCase();
    let chance = isOwn ? UNUSUAL : ASCII_CHANCE;
    if (isOwn && frequent.includes(lower)) chance = script.frequent / frequent.length;
    else if (isOwn && usual.test(lower)) chance = (1 - script.frequent) / script.size;
    // A capital is rare, and rarer still after a small letter.
    if (isOwn && lower !== character) chance *= previous === previous.toUpperCase() ? 0.3 : 0.01;
    if (isOwn && followsOwn) chance *= script.afterOwn;
    if (isOwn !== followsOwn && /[a-z]/i.test(isOwn ? previous : character)) chance *= script.besideAscii;
    sum += Math.log(chance);
    previous = character;
  }
  return sum;
}

function likelihoodAsUtf8(text: string): number {
  const chanceOf = (character: string): number =>
    character === "\uFFFD" ? 1e-4 : character > "\x7f" ? 1 / 500 : ASCII_CHANCE;
  return [...text].reduce((sum, character) => sum + Math.log(chanceOf(character)), Math.log(0.1));
}
