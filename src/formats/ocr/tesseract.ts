import { UnreadableDocumentError } from "../../document/document.ts";
import { MAX_OCR_PAGE_MS } from "./limits.ts";
import { paragraphsOf } from "./paragraphs.ts";
import { failure, OcrUnavailable, runProgram } from "./programs.ts";

/** Mode 1 also turns a page the right way up. The text has the true spaces, and the table has each word's confidence. */
const ARGUMENTS = ["--psm", "1", "-c", "preserve_interword_spaces=1", "txt", "tsv"];
/** A white square, as a portable greymap. */
const BLANK_PAGE = Buffer.concat([Buffer.from("P5 32 32 255\n"), Buffer.alloc(32 * 32, 255)]);

/** Tesseract with the data of some languages. Each method rejects with `OcrUnavailable` if it is not fit to run. */
export class Tesseract {
  readonly #languages: string;

  private constructor(languages: string) {
    this.#languages = languages;
  }

  /** `languages` is in lower case, as in `eng+deu`. */
  static async open(languages: string, signal: AbortSignal): Promise<Tesseract> {
    const run = { signal, timeoutMs: MAX_OCR_PAGE_MS };
    const { stdout } = await runProgram("tesseract", ["--list-langs"], new Uint8Array(), run).catch(blameInstallation);
    const installed = stdout.toString().match(/^\S+(?=\r?$)/gm) ?? [];
    const names = languages.split("+").map((wanted) => {
      const name = installed.find((one) => one.toLowerCase() === wanted);
      if (name === undefined) throw new OcrUnavailable(describeMissing(wanted, installed));
      return name;
    });
    return new Tesseract(names.join("+"));
  }

  /** The paragraphs on a page of a picture, counted from 1. The picture must have passed `pagesOfPicture`. */
  async read(picture: Uint8Array, page: number, signal: AbortSignal): Promise<string[]> {
    try {
      return await this.#run(picture, page, signal);
    } catch (error) {
      // A file's failure is remembered, so it must not be the fault of the installation.
      if (error instanceof UnreadableDocumentError) await this.#run(BLANK_PAGE, 1, signal).catch(blameInstallation);
      throw error;
    }
  }

  async #run(picture: Uint8Array, page: number, signal: AbortSignal): Promise<string[]> {
    const args = ["stdin", "stdout", "-l", this.#languages, "-c", `tessedit_page_number=${page - 1}`, ...ARGUMENTS];
    const { stdout, stderr } = await runProgram("tesseract", args, picture, { signal, timeoutMs: MAX_OCR_PAGE_MS });
    const output = stdout.toString();
    // It succeeds without a damaged language, and with no row for a TIFF's page that it cannot decode.
    if (/^Failed loading language '(?!osd)/m.test(stderr) || !/^1\t/m.test(output)) throw failure("tesseract", stderr);
    return paragraphsOf(output);
  }
}

function blameInstallation(error: unknown): never {
  throw error instanceof UnreadableDocumentError ? new OcrUnavailable(`${error.message}; install it anew`) : error;
}

function describeMissing(language: string, installed: readonly string[]): string {
  const others = installed.filter((name) => name !== "osd").join(", ") || "none";
  const remedy =
    language.length < 3
      ? "its languages have three letters, as in eng+deu"
      : `install it with "apt install tesseract-ocr-${language.replace(/[_/]/g, "-")}" or "brew install tesseract-lang"`;
  return `Tesseract lacks the language ${language} (it has ${others}); ${remedy}`;
}
