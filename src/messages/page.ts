import { ANSWER_MESSAGES } from "./page/answer.ts";
import { ERROR_MESSAGES } from "./page/errors.ts";
import { FILTER_MESSAGES } from "./page/filters.ts";
import { RESULT_MESSAGES } from "./page/results.ts";
import { SEARCH_BOX_MESSAGES } from "./page/search-box.ts";
import { SIGN_IN_MESSAGES } from "./page/sign-in.ts";
import { STORED_COPY_MESSAGES } from "./page/stored-copy.ts";

/** The rows that only the search page uses. */
export const PAGE_MESSAGES = {
  ...SEARCH_BOX_MESSAGES,
  ...FILTER_MESSAGES,
  ...RESULT_MESSAGES,
  ...ANSWER_MESSAGES,
  ...STORED_COPY_MESSAGES,
  ...SIGN_IN_MESSAGES,
  ...ERROR_MESSAGES,
};
