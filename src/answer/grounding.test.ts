import { expect, test } from "vitest";
import { groundingFault } from "./grounding.ts";

function faultOf(quote: string, answer: string, question = "What about Debian 12?"): string | null {
  const passage = { url: "https://example.com/a", title: "PostgreSQL 16", type: "html", section: "Connections" };
  return groundingFault(answer, [{ ...passage, quote, code: [] }], question);
}

test.each([
  ["The port is 5432.", "The default port is 5432 [1]. However, you can change it."],
  ["The port is 5432.", "On Debian 12, PostgreSQL 16 uses 5432, as Connections says [1]."],
  ["The port is 5432.", "According to passage 1, it is 5432. See https://example.com/a [1]."],
  ["Stop it, then start it.", "There are two steps:\n1. Stop it [1]\n2) Start it\n- Done\n**Step 3:** Wait"],
  ["Stop it, then start it.", "Do this: 1. Stop it. 2. Start it [1]. Or (1) stop and (2) start."],
  ["The port is 5432.", "## Default Port\n**Port Number**: It is 5432 [1]. I think that's OK."],
  ["Up to 1000 rows.", "Up to 1,000 [1], or 1 000, or 1.000, or 1k."],
  ["Up to 1,000,000 rows.", "Up to 1000000 [1], which is 1 million."],
  ["It costs 1.234,5 or 2.0.", "It costs 1,234.5 or 2 [1]."],
  ["Ports 80 and 443.", "Ports 80-443 [1]."],
  ["Wait two minutes, or twenty-five seconds.", "Wait 2 minutes or 25 seconds [1]."],
  ["Wait 2 minutes for two hundred rows.", "Wait two minutes for 200 rows [1]."],
  ["It needs Python 3.11.2.", "It needs Python 3.11 [1]."],
  ["绿茶用八十度的水泡两分钟。", "用８０度的水泡2分钟 [1]。"],
  ["Heat it to 80 °C, in 128 megabytes.", "At 80 degrees Celsius, in 128MB [1]."],
  ["It is grown in Taiwan and China.", "It is Taiwanese or Chinese, and Taiwan's best [1]."],
  ["The write-ahead log needs Wi-Fi.", "The WAL needs WiFi [1]."],
  ["Чай растёт в Москве.", "Это Москва [1]."],
  ["It is grown in Taiwan.", "Это Тайвань [1]."],
  ["Grüner Tee sollte zwei Minuten ziehen.", "Die Ziehzeit für das Getränk ist 2 Minuten [1]."],
  ["Set max_connections, or use --jobs.", "Set `max_connections` [1], or run `dump --jobs sales_db`, on my_table."],
])("%j backs %j", (quote, answer) => expect(faultOf(quote, answer)).toBe(null));

test.each([
  ["The port is 5432.", "The default port is 389 [1].", "number"],
  ["The port is 5432.", "It is 543 [1].", "number"],
  ["The port is 5432.", "389. That is the port [1].", "number"],
  ["The port is 5432.", "Set `port = 389` [1].", "number"],
  ["Up to 1,000 rows.", "Up to 1 row [1].", "number"],
  ["It takes 2.5 seconds.", "It takes 25 seconds [1].", "number"],
  ["It needs Python 3.10.", "It needs Python 3.1 [1].", "number"],
  ["Wait two minutes.", "Wait ten minutes [1].", "number"],
  ["The port is 5432.", "MySQL listens on 5432 [1].", "name"],
  ["The port is 5432.", "It is 5432, as in Oracle [1].", "name"],
  ["It is grown in Austria.", "It is grown in Australia [1].", "name"],
  ["It takes 128 MB.", "It takes 128 GB [1].", "name"],
  ["端口是5432。", "在Oracle中是5432 [1]。", "name"],
  ["Der Port ist 5432.", "Der Port ist 5432, wie bei MySQL [1].", "name"],
  ["Set max_connections.", "Set `max_clients` [1].", "name"],
  ["Use --jobs.", "Run `dump --threads` [1].", "name"],
  ["The port is 5432.", "[1].", "nothing but citations"],
])("%j does not back %j", (quote, answer, fault) => expect(faultOf(quote, answer)).toContain(fault));
