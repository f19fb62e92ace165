import * as z from "zod";
import { CHECK_IDS } from "../domain/result.ts";
import { OWN_REVIEWER_ID } from "./reviewers.ts";
import {
  BUILT_IN_REVIEWERS,
  centralByHostSchema,
  checkLevelSchema,
  ownReviewerSchema,
  reviewerOptionsSchema,
  settingsSchema,
} from "./settings.ts";

/** The JSON Schema of .mergejury.yml, for editors: the settings' own schema, with the shorthands. */
export function settingsJsonSchema(): Record<string, unknown> {
  const { shape } = settingsSchema;
  const toggle = z.union([z.boolean(), z.enum(["on", "off", "yes", "no"])]);
  const texts = z.array(z.string());
  const options = reviewerOptionsSchema.extend({ enabled: toggle.optional() });
  const builtIn = z.union([toggle, options]).meta({ id: "reviewer" });
  const switches = Object.fromEntries(BUILT_IN_REVIEWERS.map((id) => [id, builtIn.optional()]));
  const ownReviewer = z.union([builtIn, ownReviewerSchema.shape.mandate, ownReviewerSchema.extend(options.shape)]);
  const entrySwitches = { merge: z.boolean().optional(), blocking: z.boolean().optional() };
  const forms = {
    auto: z.union([shape.auto.unwrap(), toggle, shape.auto.unwrap().shape.triggers.unwrap()]),
    status: z.union([shape.status.unwrap(), toggle]),
    checks: z.partialRecord(z.enum(CHECK_IDS), z.union([checkLevelSchema, toggle])),
    reviewers: z
      .object({ ...switches, on: texts.optional(), off: texts.optional() })
      .catchall(ownReviewer)
      .meta({ propertyNames: { pattern: OWN_REVIEWER_ID.source } }),
    rules: z.union([
      z.object(entrySwitches).catchall(z.union([texts, z.strictObject({ rule: texts, ...entrySwitches })])),
      z.array(z.strictObject({ path: texts, rule: texts, ...entrySwitches })),
    ]),
    central_repository: z.union([shape.central_repository.unwrap(), centralByHostSchema]),
  };
  const described = Object.entries(forms).map(([key, form]) => [
    key,
    form.optional().describe(shape[key as keyof typeof forms].description ?? ""),
  ]);
  const file = settingsSchema.extend({ $schema: z.string().optional(), ...Object.fromEntries(described) });
  return z.toJSONSchema(file.meta({ title: "mergejury settings" }), {
    io: "input",
    target: "draft-7",
    override({ jsonSchema }) {
      // A single text is accepted in place of a list of texts.
      const { items } = jsonSchema;
      if (typeof items !== "object" || Array.isArray(items) || items.type !== "string") return;
      Object.assign(jsonSchema, { anyOf: [{ type: "array", items }, items], type: undefined, items: undefined });
    },
  });
}
