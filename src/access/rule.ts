/** One rule that holds for a page. */
export interface PageRule {
  kind: "source" | "restrict" | "record" | "file";
  /** The source's name, the glob, the record's URL, or the path of the file or of a folder above it. */
  name: string;
  /** A visitor must be one of these. */
  readers: string[];
  /** What else the owner should know, such as the redirect by which it holds, or "". */
  note: string;
  /** Whether it admits the visitor, if one was named. */
  admits?: boolean;
}

/** A rule of a source or of `[[restrict]]`, with the count of the pages that it holds for. */
export interface RuleStatus extends Pick<PageRule, "name" | "readers"> {
  kind: "source" | "restrict";
  pages: number;
}
