import { connectBy, type World } from "./client/world.js";
import type { AnySchema } from "./commands/arguments.js";
import { nodeRoute } from "./transport/node_route.js";
import type { ConnectOptions } from "./transport/settings.js";

export * from "./api.js";

/** Takes options, or just an address. `Schema` maps the names of components to their types. */
export function connect<Schema = AnySchema>(
  options: ConnectOptions | string = {},
): Promise<World<Schema>> {
  return connectBy(nodeRoute, options);
}
