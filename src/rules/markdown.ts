export { innerSourceOf, outlineOf, sourceOf } from "./parse/markdown.ts";
