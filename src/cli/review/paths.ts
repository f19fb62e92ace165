export { withCheckedPaths } from "../../node/paths.ts";
