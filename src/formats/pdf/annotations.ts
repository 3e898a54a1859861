/** The fields that are used of what pdf.js gives for an annotation. */
interface Annotation {
  subtype: string;
  contentsObj?: { str: string };
  fieldType?: string;
  fieldValue?: string | string[] | null;
  options?: { exportValue: string; displayValue: string }[];
  hidden?: boolean;
  password?: boolean;
}

/** What was filled into a form's field, or written in a comment. Neither is part of the page's own text. */
export function textOfAnnotation(annotation: Annotation): string {
  const { subtype, contentsObj, fieldType, fieldValue, options, hidden, password } = annotation;
  // A pop-up repeats the comment that it belongs to.
  if (subtype === "Popup" || subtype === "Link" || hidden || password) return "";
  if (subtype !== "Widget") return contentsObj?.str ?? "";
  if (fieldType !== "Tx" && fieldType !== "Ch") return "";
  const labels = new Map(options?.map(({ exportValue, displayValue }) => [exportValue, displayValue]));
  return [fieldValue ?? []]
    .flat()
    .map((value) => labels.get(value) ?? value)
    .join(", ");
}
