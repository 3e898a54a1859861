import { type Image, UnreadableDocumentError } from "../../document/document.ts";
import { MissingProgramError } from "../../formats/containers/decompress.ts";
import { mediaTypeOfPath } from "../../formats/containers/maildir.ts";
import type { Member } from "../../formats/containers/members.ts";
import { extensionOfName, PICTURE_TYPES } from "../../formats/file-types.ts";
import { isIcon } from "../../formats/icons.ts";
import { headLengthOf, pictureSidesOf } from "../../formats/picture-size.ts";
import { SAMPLE_BYTES } from "../../formats/secrets/secret-files.ts";
import type { Miss } from "../../storage/visits.ts";
import { miss, UNKNOWN_TYPE } from "../fetch-result.ts";
import { toBytePath } from "../folder/paths.ts";
import { secretIn } from "../folder/secrets.ts";
import { tooLarge } from "../web/net/failure.ts";

const MAX_SETTINGS_BYTES = 2 ** 16;

/** The member's bytes, or why they are not read. */
export async function bodyOf(
  { names, size, content }: Member,
  maxBytes: number,
  isOtherwiseRead: (path: string) => boolean = () => false,
): Promise<Buffer | Miss> {
  const path = names[names.length - 1];
  if (!mediaTypeOfPath(path) && !isOtherwiseRead(path)) return UNKNOWN_TYPE;
  // A lone packed file does not say how large it is.
  if ((size ?? (await content.peek(maxBytes + 1)).length) > maxBytes)
    return miss("failed", "too-large", tooLarge(maxBytes).message, { gone: true });
  return content.whole(maxBytes).catch(faultOf);
}

/** Any other error is thrown again. */
export function faultOf(error: unknown): Miss {
  if (!(error instanceof UnreadableDocumentError)) throw error;
  return miss("failed", error.reason, error.message, { gone: !(error instanceof MissingProgramError) });
}

/** Why the member is a secret, or null. It leaves the content to be read. */
export async function secretInMember({ names, content, opened }: Member): Promise<string | null> {
  const path = names[names.length - 1];
  const isPicture = PICTURE_TYPES.has(extensionOfName(path));
  return secretIn(toBytePath(path), opened || isPicture ? new Uint8Array() : await content.peek(SAMPLE_BYTES));
}

/** For a member that is left out for another reason. Only a small hidden one, such as `.kube/config`, is looked into. */
export async function isIgnoredSecret(member: Member): Promise<boolean> {
  const { names, size } = member;
  const isWorthOpening = (size ?? 0) <= MAX_SETTINGS_BYTES && /(?:^|\/)\./.test(names.join("/"));
  const byName = secretIn(toBytePath(names[names.length - 1]), new Uint8Array());
  return (byName ?? (isWorthOpening ? await secretInMember(member) : null)) !== null;
}

/** The image that a member is, if it is a picture and no icon. */
export async function imagesOfMember({ names, content }: Member, url: string): Promise<Image[]> {
  const type = PICTURE_TYPES.get(extensionOfName(names[names.length - 1]));
  const head = type && (await content.peek(headLengthOf(type)));
  if (!head || head.length === 0) return [];
  const image = { url, alt: "", caption: "", nearby: names.join("/").split("/").slice(0, -1).join(" ") };
  return isIcon({ ...image, sides: pictureSidesOf(head) }) ? [] : [image];
}
