import { anthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { openai } from "@ai-sdk/openai";
import { streamText, tool } from "ai";
import { z } from "zod";

const google = createGoogleGenerativeAI({ baseURL: process.env.GEMINI_URL });
const model = { openai, anthropic, google }[process.argv[3]]("m");
await streamText({ model, prompt: "Think of a title.", maxRetries: 0 }).text;
const get_order = tool({
  description: "Look up an order.",
  inputSchema: z.object({ number: z.number().int() }),
  execute: () => process.exit(9),
});
await streamText({ model, system: "You help with orders.", prompt: process.argv[2], tools: { get_order } }).text;
