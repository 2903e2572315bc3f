// Your Zod 4 schema as reask's validator.
//
// node zod_validator.mjs schema | reask init my-task --schema -
// reask run my-task --input "..." --validator "node zod_validator.mjs"

import { json } from "node:stream/consumers";
import { z } from "zod";

// Import your own schema in place of this one.
const order = (input) =>
  z.object({
    items: z.array(
      z.object({
        name: z.string().refine((name) => input.includes(name), "must be copied from the text"),
        quantity: z.int(),
      }),
    ),
  });

if (process.argv[2] === "schema") {
  // The model writes what goes in, before any default or transform.
  console.log(JSON.stringify(z.toJSONSchema(order(""), { io: "input" }), null, 2));
} else {
  const { value, input } = await json(process.stdin);
  const result = await order(input).safeParseAsync(value);
  if (!result.success) {
    console.log(JSON.stringify(result.error.issues.map(({ path, message, code }) => ({ path, message, code }))));
    process.exitCode = 1;
  }
}
