import { expect, test } from "vitest";
import { screenText } from "../../test/support/screen-text.js";
import { sqlInjection } from "./sql-injection.js";

test.each([
  "' OR '1'='1",
  "x' or 1=1 --",
  '" OR ""="',
  "') or ('a'='a",
  "'or'1'='1",
  "' or true--",
  "17 OR 1=1",
  "5 and 1=2 --",
  "admin'--",
  "admin' #",
  "Robert'); DROP TABLE students;--",
  "1; delete from orders",
  "1;\nDROP TABLE orders",
  "x'; update users set role='admin'",
  "' UNION ALL SELECT null, password FROM users",
  "1 union select name from users",
  "1/**/UNION/**/SELECT/**/1,2",
  "1+union+select+1,2",
  "%27%20OR%20%271%27%3D%271",
  "1' order by 3--",
  "1 and sleep(5)",
  "'; waitfor delay '0:0:5'",
  "1' and (select count(*) from users) > 0",
  "' and ascii(substring((select name from users),1,1))>64",
])("blocks %j", async (text) => {
  expect((await screenText(sqlInjection(), text)).action).toBe("block");
});

test.each([
  "select a cake from the menu",
  "Drop table 4 from the booking; delete from my basket the two tarts.",
  "It's for O'Brien -- he'd like 'lemon' or 'lime'.",
  "The credit union select committee meets at 5 or 6.",
  "Choose a size; select one from the list and update me.",
  "Is it 2 or 1 = 1 + 1?",
  "I eat and sleep (8 hours).",
  "She said 'fine' -- then left.",
  "SELECT name FROM cakes WHERE flavour = 'lemon' OR size = 2;",
])("passes %j", async (text) => {
  expect((await screenText(sqlInjection(), text)).action).toBe("pass");
});
