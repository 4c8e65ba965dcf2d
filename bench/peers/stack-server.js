// The npm stack behind Node's own HTTP server, with no key, limit or validation. Prints its URL.
import { createServer } from "node:http";
import { screen } from "./stack.js";

const server = createServer((request, response) => {
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", async () => {
    const [[{ passed }], text, abusive] = await screen(JSON.parse(Buffer.concat(chunks)).text);
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ action: passed && !abusive ? "pass" : "block", text }));
  });
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
