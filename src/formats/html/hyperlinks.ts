import type { Attributes } from "./attributes.ts";
import type { RawLink } from "./layout.ts";

const MEDIA = /^(?:image|audio|video)\/|flash|\.(?:svg|swf|png|jpe?g|gif|mp[34])(?:$|[?#])/i;

/** The page or document that an element links to or shows. An embedded picture or film is an asset, and not a link. */
export function hrefOf(tag: string, { href, other }: Attributes): string | undefined {
  if (tag === "a" || tag === "area") return href;
  if (tag === "frame" || tag === "iframe") return other.src;
  const source = tag === "object" ? other.data : other.src;
  return MEDIA.test(other.type ?? "") || MEDIA.test(source ?? "") ? undefined : source;
}

/** Whether the link is the mark beside a heading that gives its address. An operator such as `+` is not one. */
export function isPermalink({ href, text, attributes }: RawLink): boolean {
  const hash = href.indexOf("#");
  if (hash < 0 || hash === href.length - 1) return false;
  if (hash === 0 && /^(?:#|[^\p{L}\p{N}\p{ASCII}]{0,2})$/u.test(text)) return true;
  return (
    /^(?:[#¶§🔗]|(?:perma(?:nent )?|direct )?link(?: to .*)?|anchor)$/iu.test(text) &&
    /anchor|permalink|(?:header|heading|hash)-?link/i.test(attributes.class ?? "")
  );
}
