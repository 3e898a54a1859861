import { expect, test } from "vitest";
import { variantOf } from "./variants.ts";

test.each([
  ["https://a.example/en/stable/intro.html", "https://a.example/intro.html", "en", "stable"],
  ["https://a.example/pt_BR/docs/3.2/intro/", "https://a.example/docs/intro/", "pt-br", "3.2"],
  ["https://a.example/dev/docs/1.0/intro", "https://a.example/dev/docs/intro", "", "1.0"],
  ["https://de.a.example/intro?view=net-6.0", "https://a.example/intro", "de", "6.0"],
  ["https://v2.a.example/intro.fr.html", "https://a.example/intro.html", "fr", "v2"],
  ["https://a.example/pot@1.0.0/intro?hl=ja", "https://a.example/pot/intro", "ja", "1.0.0"],
  ["https://a.example/de", "https://a.example/", "de", ""],
  ["http://10.0.0.1/js/orders/14", "http://10.0.0.1/js/orders/14", "", ""],
  ["http://pot-1.2/intro", "http://pot-1.2/intro", "", ""],
  ["doc:de/1.0/a", "doc:de/1.0/a", "", ""],
])("%s", (url, base, language, version) => expect(variantOf(url)).toMatchObject({ base, language, version }));
