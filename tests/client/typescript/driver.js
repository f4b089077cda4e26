// The conformance suite's driver for the TypeScript client.

import { createInterface } from "node:readline";

import { connect, each, EcsdError } from "ecsd";

const mapValues = (object, convert) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, convert(value, key)]));

const paramsOf = ({ params = {} }) =>
  mapValues(params, (value) => {
    if (value.ulong !== undefined) return BigInt(value.ulong);
    return value.handle === undefined ? (value.handles ?? value) : value.handle;
  });

const filterOf = ({ filter = {} }) => ({
  components: filter.with,
  without: filter.without,
  where: filter.where,
  params: paramsOf(filter),
});

/** A read gives the components that it requires, so those that it must not give go in `where`. */
function readFilter(call) {
  const { components: tests = [], where, ...filter } = filterOf(call);
  const all = [...tests, ...(where ? [tests.length > 0 ? `(${where})` : where] : [])];
  return { ...filter, components: call.components, where: all.join(" and ") || undefined };
}

/** The suite shows an absent string or vector as an empty one. */
function rowOf({ handle, name, components }) {
  const { Quest } = components;
  return {
    entity: handle,
    ...(name !== undefined && { name: name ?? "" }),
    ...components,
    ...(Quest && { Quest: { title: "", steps: [], ...Quest } }),
  };
}

const rowsOf = (rows) => ({ rows: Array.from(rows, rowOf), skipped: rows.skipped });
const asItIs = (result) => result ?? {};

/** The calls that a world and a batch share. Each gives its result, and how to show that. */
function commandsOn(to, results = []) {
  const handle = (text) => (text?.startsWith("#") ? results[text.slice(1)] : text);
  const target = (call) => {
    if (call.filter) return { ...filterOf(call), all: true };
    const listed = call.names ?? call.handles.map(handle);
    return listed.length === 1 ? listed[0] : listed;
  };
  const value = (given, component) => {
    if (component === "Inside") return { parent: handle(given.parent) };
    if (component !== "Account") return given;
    return { ...given, id: BigInt(given.id), debt: BigInt(given.debt) };
  };
  const values = (call) => mapValues(call.values, value);
  const columns = (call) =>
    mapValues(call.columns, (all, name) => each(all.map((one) => value(one, name))));
  const edit =
    (method, ...keys) =>
    (call) => [to[method](target(call), call.component, ...keys.map((key) => call[key]))];

  return {
    spawn: ({ name, template, ttl, ...call }) => [
      to.spawn(values(call), { name, template, ttlMs: ttl && 1000 * ttl }),
      (entity) => ({ entity }),
    ],
    spawn_many: (call) => [
      to.spawnMany(call.count, columns(call)),
      (handles) => ({ entities: [...handles] }),
    ],
    spawn_line: ({ count }) => [
      to.spawnMany(count, {
        Position: { x: each(new Float32Array(count).map((_, i) => i)) },
        Velocity: { x: 1, y: 2 },
      }),
      (handles) => ({ count: handles.length }),
    ],
    set: (call) => [to.set(target(call), values(call), { skip: call.skip })],
    set_each: (call) => [to.set(target(call), columns(call))],
    set_hp: (call) => [to.set(target(call), { Health: { hp: call.hp } })],
    remove: (call) => [to.remove(target(call), call.components)],
    rename: (call) => [to.rename(target(call), call.name)],
    despawn: (call) => [to.despawn(target(call), { skip: call.skip })],
    update: (call) => [to.update(target(call), call.assignments, { params: paramsOf(call) })],
    get({ components = [], optional, with_names: names, skip, ...call }) {
      const [entities, selection] = [target(call), { components, optional, names }];
      if (Array.isArray(entities) || call.filter || skip) {
        return [to.getMany(entities, { ...selection, skip }), rowsOf];
      }
      return [to.get(entities, selection), (entity) => ({ rows: [rowOf(entity)], skipped: [] })];
    },
    query: ({ optional, with_names: names, order_by: orderBy, offset, limit, ...call }) => [
      to.query({ ...readFilter(call), optional, names, orderBy, offset, limit }),
      rowsOf,
    ],
    count: (call) => [to.count(filterOf(call)), (count) => ({ count })],
    aggregate: (call) => [
      to.aggregate([call.aggregates].flat().join(", "), {
        ...filterOf(call),
        by: call.by && [call.by].flat().join(", "),
      }),
      (groups) => ({ groups }),
    ],
    push: (call) => [to.push(target(call), call.component, call.elements, { keep: call.keep })],
    pop: ({ count, newest, ...call }) => [
      to.pop(target(call), call.component, { count, newest }),
      (elements) => ({ elements }),
    ],
    trim: edit("trim", "length"),
    insert: edit("insert", "index", "element"),
    set_at: edit("setAt", "index", "element"),
    erase_at: edit("eraseAt", "index"),
    erase_value: edit("eraseValue", "element"),
    expect: (call) => [to.expect(target(call), { where: call.where, params: paramsOf(call) })],
    expect_values: (call) => [to.expect(target(call), { values: values(call) })],
    expect_count: ({ at_least: atLeast, at_most: atMost, ...call }) => [
      to.expectCount({ ...filterOf(call), atLeast, atMost }),
    ],
    write_log: ({ text, level }) => [to.writeLog(text, { level }), () => ({})],
  };
}

let world;
let log;
const watches = new Map();

const calls = {
  async connect({ address, name, token, tls_ca: tlsCa }) {
    await world?.close();
    world = await connect({ address, name, token, tlsCa });
    return { read_only: world.server.readOnly, leader: world.server.leader ?? null };
  },
  position: async () => ({ position: world.position }),
  wait_for: ({ position }) => world.waitFor(position),
  async describe() {
    const components = await world.components();
    return { components: Object.fromEntries(components.map(({ name, kind }) => [name, kind])) };
  },
  async move() {
    const rows = await world.query({ components: ["Position", "Velocity"] });
    for (const chunk of rows.chunks()) {
      const positions = chunk.column("Position").array(Float32Array);
      const velocities = chunk.column("Velocity").array(Float32Array);
      velocities.forEach((step, i) => (positions[i] += step));
    }
    return world.set(rows, { Position: rows.column("Position") });
  },
  async batch({ calls: inner, note }) {
    const [batch, results] = [world.batch(), []];
    const commands = commandsOn(batch, results);
    const finishers = inner.map((call) => {
      const [pending, show = asItIs] = commands[call.call](call);
      results.push(pending);
      return () => {
        try {
          return show(pending.value);
        } catch (error) {
          if (error.code === "result_lost") return { lost: true };
          throw error;
        }
      };
    });
    await batch.execute({ note });
    return { results: finishers.map((finish) => finish()) };
  },
  pipeline: async (call) => ({ results: await Promise.all(call.calls.map(answer)) }),
  async watch({ id, optional, order_by: orderBy, limit, resume, ...call }) {
    watches.set(id, await world.watch({ ...readFilter(call), optional, orderBy, limit, resume }));
  },
  async poll({ id }) {
    const { value: update } = await watches.get(id).next();
    return {
      reset: update.reset,
      position: update.position,
      removed: Array.from(update.removed, ({ handle, reason }) => ({
        entity: handle,
        why: reason,
      })),
      added: Array.from(update.added, rowOf),
      changed: Array.from(update.changed, rowOf),
      ranking: [...(update.ranking ?? [])],
    };
  },
  set_params: (call) => watches.get(call.id).setParams(paramsOf(call)),
  read_log: async ({ tail, level }) => ({ lines: await world.readLog({ tail, level }) }),
  async follow_log({ level }) {
    log = await world.followLog({ level, tail: 0 });
  },
  next_log_line: async () => (await log.next()).value,
};

async function answer(call) {
  if (call.call in calls) return asItIs(await calls[call.call](call));
  const [result, show = asItIs] = commandsOn(world)[call.call](call);
  return show(await result);
}

for await (const line of createInterface(process.stdin)) {
  const result = await answer(JSON.parse(line)).catch((error) => {
    if (!(error instanceof EcsdError)) throw error;
    return {
      error: error.code,
      message: error.message,
      command: error.command,
      leader: error.leader,
    };
  });
  console.log(JSON.stringify(result, (_, item) => (typeof item === "bigint" ? `${item}` : item)));
}
await world?.close();
