import { DEFAULT_DELAY_MS, DEFAULTS, flagOf } from "../../../config/defaults.ts";
import { FLAGS, SOURCE_OPTIONS } from "../../../config/options.ts";
import type { CrawlState } from "../../jobs/crawl-queue.ts";
import type { SourceSettings } from "../../source-actions.ts";
import type { EditableOption, OptionName, OptionSetting } from "../../source-options.ts";
import { type Html, type HtmlContent, html, queryString } from "../html.ts";
import { crawlFollower } from "./crawl-panel.ts";
import { type AdminContext, adminLayout, card, table } from "./layout.ts";

const SCOPES = { path: "Its folder", host: "Its whole host", domain: "Its domain", web: "The web" };

type Fields = Partial<Record<EditableOption, [label: string, hint: string]>>;

const GROUPS: Record<string, Fields> = {
  General: {
    name: ["Name", "What hits and the filter source: call it."],
    refresh: ["Refresh", "Such as 24h, 02:00, a cron expression, or never. If empty, as the server says."],
    readers: ["Readers", "One a line, such as group:hr. If empty, every visitor may read it."],
  },
  "Which pages": {
    scope: ["Scope", "How far from its address links are followed."],
    maxPages: ["Most pages", "If it holds more, the deepest go."],
    maxDepth: ["Most links deep", "0 takes the first page alone."],
    include: ["Take only", "One pattern a line, such as /docs/**."],
    exclude: ["Leave out", "One pattern a line, such as /blog/** or *.pdf."],
  },
  "Their text": {
    language: ["Language", "Such as de, for pages that do not tell."],
    content: ["Main content", "A CSS selector. If empty, it is found by itself."],
    ignore: ["Not content", "One CSS selector a line."],
  },
  Fetching: {
    delay: ["Delay", `Milliseconds between requests. The default is ${DEFAULT_DELAY_MS}.`],
    perHost: ["Requests at once", `With no delay. The default is ${DEFAULTS.perHost}.`],
    timeout: ["Time-out", `In milliseconds. The default is ${DEFAULTS.timeout}.`],
    retries: ["Retries", `The default is ${DEFAULTS.retries}.`],
    maxAge: ["Skip if newer than", "Such as 7d. A page fetched since is not asked for."],
  },
};

export const ORIGINS = { file: "itsy.toml", arguments: "the server’s command line", source: "the command line" };

export function optionsView(viewContext: AdminContext, source: SourceSettings, crawl: CrawlState): Html {
  const { root } = viewContext;
  const { name, seed, options } = source;
  const groups = Object.entries(GROUPS).flatMap(([legend, fields]) => {
    const shown = Object.entries(fields).flatMap(([option, [label, hint]]) => {
      const setting = options[option as OptionName];
      return setting?.isEditable ? field(viewContext, option as EditableOption, label, hint, setting) : [];
    });
    return shown.length > 0 ? html`<fieldset><legend>${legend}</legend>${shown}</fieldset>` : [];
  });
  const fixed = Object.entries(options).flatMap(([option, { value, setBy, isEditable }]) =>
    isEditable || setBy === null
      ? []
      : [[html`<code>${flagOf(option)}</code>`, shownValue(option, value), ORIGINS[setBy]]],
  );
  const form = html`<p class="quiet">An empty field has its default. If a change affects the pages, the source is refreshed, and pages that it no longer takes are removed.</p>
<form class="options" method="post" action="${root}admin/source"><input type="hidden" name="source" value="${seed}">${groups}
<div class="actions"><button class="primary">Save</button><a href="${root}admin">Back to the sources</a></div></form>`;
  return adminLayout(viewContext, "Sources", [
    crawlFollower(viewContext, crawl, `admin/source${queryString({ source: seed })}`),
    fixed.length > 0 && card("Set elsewhere, and kept as they are", table(["Option", "Value", "Set in"], fixed, "")),
    card(
      `Options of ${name}`,
      groups.length > 0 ? form : html`<p class="quiet">This source is not crawled, so none can be set here.</p>`,
    ),
  ]);
}

function field(
  { typed }: AdminContext,
  name: EditableOption,
  label: string,
  hint: string,
  { value }: OptionSetting,
): Html {
  const { isList, isNumber } = FLAGS.get(SOURCE_OPTIONS[name]) ?? {};
  const text = typed?.[name] ?? [value ?? []].flat().join("\n");
  const common = html`id="${name}" name="${name}" aria-describedby="${name}-hint"`;
  const control =
    name === "scope"
      ? html`<select ${common}>${scopeChoices(text)}</select>`
      : isList
        ? html`<textarea ${common} rows="${Math.max(2, text.split("\n").length)}" autocapitalize="off" spellcheck="false">${text}</textarea>`
        : html`<input ${common} value="${text}" autocapitalize="off" spellcheck="false"${isNumber && html` inputmode="numeric"`}>`;
  const consent =
    name === "readers" &&
    value !== null &&
    html`<label class="tick"><input type="checkbox" name="opensToAll"${typed?.opensToAll !== undefined && html` checked`}>Open it to every visitor, if this is empty</label>`;
  return html`<div class="option"><label for="${name}">${label}</label>${control}<small id="${name}-hint">${hint}</small>${consent}</div>`;
}

/** The default is no value. A feed with the scope `path` also follows links, so that is offered where it is set. */
export function scopeChoices(chosen = ""): HtmlContent {
  const { path, ...wider } = SCOPES;
  const choices = { "": chosen === "path" ? "The default" : path, ...(chosen === "path" && { path }), ...wider };
  return Object.entries(choices).map(
    ([scope, label]) => html`<option value="${scope}"${scope === chosen && html` selected`}>${label}</option>`,
  );
}

function shownValue(option: string, value: OptionSetting["value"]): HtmlContent {
  return [value].flat().map((item) => html`<div><code>${String(item)}${option === "header" && ": …"}</code></div>`);
}
