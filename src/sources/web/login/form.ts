// Fills in a page's form as a browser would (HTML, "constructing the entry list").
import { selectAll, selectOne } from "css-select";
import type { AnyNode, Element } from "domhandler";
import { DomUtils, parseDocument } from "htmlparser2";
import { encodeQuery } from "../../../formats/html/query-encoding.ts";
import { type HtmlResponse, htmlSourceOf } from "../../../formats/html/source.ts";
import { decodeHtml } from "../../../formats/references/xhtml.ts";
import { exactWebUrl } from "../net/response.ts";

type Entry = [name: string, value: string];

export interface Form {
  /** The URL of the page that has it. */
  page: string;
  action: string;
  isPosted: boolean;
  isMultipart: boolean;
  encoding: string;
  /** What it sends if nothing is typed. */
  entries: Entry[];
  /** The names of the controls that a person sees. */
  visible: string[];
  /** The names of all its controls. */
  names: string[];
  asksPassword: boolean;
}

const SUBMITTERS = "input[type=submit i], input[type=image i], button:not([type=button i], [type=reset i])";
const BUTTON_TYPES = ["submit", "image", "button", "reset"];

export function formsIn(page: HtmlResponse): Form[] {
  const document = parseDocument(decodeHtml(page));
  const all = (selector: string): Element[] => selectAll<AnyNode, Element>(selector, document);
  const base = URL.parse(all("base[href]")[0]?.attribs.href ?? "", page.url)?.href ?? page.url;
  const controls = all(":is(input, select, textarea, button):not(:disabled)");
  const submitters = all(SUBMITTERS);
  const { encoding } = htmlSourceOf(page);
  return all("form").map((form) => {
    const own = controls.filter((control) => isOwnedBy(control, form));
    // Enter presses the first button, and some sites look for its name.
    const submitter = own.find((control) => submitters.includes(control));
    const setting = (name: string): string => submitter?.attribs[`form${name}`] ?? form.attribs[name] ?? "";
    const action = setting("action") === "" ? page.url : exactWebUrl(setting("action"), base);
    const named = own.filter((control) => control.attribs.name && (control === submitter || !isButton(control)));
    return {
      page: page.url,
      action: action ?? page.url,
      isPosted: action !== null && setting("method").toLowerCase() === "post",
      isMultipart: setting("enctype").toLowerCase() === "multipart/form-data",
      encoding: /utf-?8/i.test(form.attribs["accept-charset"] ?? "") ? "UTF-8" : encoding,
      entries: named.flatMap(entriesOf),
      visible: namesOf(named.filter((control) => !isButton(control) && typeOf(control) !== "hidden")),
      names: namesOf(own.filter(({ attribs }) => attribs.name)),
      asksPassword: own.some((control) => typeOf(control) === "password"),
    };
  });
}

/** The body that sends `form` with these values typed in. */
export async function submissionOf(form: Form, typed: readonly Entry[]): Promise<{ type: string; body: Buffer }> {
  const entries = [...form.entries.filter(([name]) => !typed.some(([own]) => own === name)), ...typed];
  if (form.isMultipart) {
    const data = new FormData();
    for (const [name, value] of entries) data.append(name, value);
    const encoded = new Response(data);
    return { type: encoded.headers.get("content-type") ?? "", body: Buffer.from(await encoded.arrayBuffer()) };
  }
  const pairs = entries.map((entry) => entry.map((text) => text.replace(/\p{ASCII}+/gu, encodeURIComponent)).join("="));
  const query = encodeQuery(`?${pairs.join("&")}`, form.encoding).replace(/\P{ASCII}+/gu, encodeURIComponent);
  return { type: "application/x-www-form-urlencoded", body: Buffer.from(query.slice(1)) };
}

function isOwnedBy(control: Element, form: Element): boolean {
  if (control.attribs.form !== undefined) return control.attribs.form === form.attribs.id;
  let parent = control.parent;
  while (parent && parent !== form) parent = parent.parent;
  return parent === form;
}

function typeOf({ attribs }: Element): string {
  return attribs.type?.toLowerCase() ?? "";
}

function isButton(control: Element): boolean {
  return control.name === "button" || BUTTON_TYPES.includes(typeOf(control));
}

function namesOf(controls: readonly Element[]): string[] {
  return [...new Set(controls.map(({ attribs }) => attribs.name))];
}

function entriesOf(control: Element): Entry[] {
  const { name, value, checked } = control.attribs;
  if (control.name === "textarea") return [[name, DomUtils.textContent(control)]];
  if (control.name === "select") {
    const option = selectOne<AnyNode, Element>("option:selected", control);
    return option ? [[name, option.attribs.value ?? DomUtils.textContent(option).trim()]] : [];
  }
  const type = typeOf(control);
  if (type === "image") return ["x", "y"].map((axis) => [`${name}.${axis}`, "0"]);
  if (type === "checkbox" || type === "radio") return checked === undefined ? [] : [[name, value ?? "on"]];
  return [[name, value ?? ""]];
}
