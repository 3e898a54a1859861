/** Header names are in lower case. One that came more than once has a list. */
export type Headers = Record<string, string | string[] | undefined>;

export function firstHeader(headers: Headers, name: string): string | undefined {
  const value = headers[name];
  return Array.isArray(value) ? value[0] : value;
}
