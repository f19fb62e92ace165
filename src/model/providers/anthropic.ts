import { type Provider, textOf } from "./provider.ts";

/** Anthropic's own API, or a gateway that speaks it. */
export const anthropic: Provider = {
  secrets: (variables) => [variables.ANTHROPIC_API_KEY?.trim() ?? ""],
  endpoint(variables) {
    const workspace = textOf(variables, "ANTHROPIC_WORKSPACE_ID");
    if (/[^\w-]/.test(workspace)) {
      throw new Error("ANTHROPIC_WORKSPACE_ID is not an id. Copy the workspace's id from the Console.");
    }
    return {
      apiKey: variables.ANTHROPIC_API_KEY?.trim() ?? "",
      keyVariable: "ANTHROPIC_API_KEY",
      baseUrl: variables.ANTHROPIC_BASE_URL,
      headers: workspace ? { "anthropic-workspace-id": workspace } : undefined,
    };
  },
};
