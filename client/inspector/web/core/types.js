// The shapes of what ecsctl sends. Schemas, entities and statistics are as its --json prints them.

/**
 * @typedef {{name: string, type: string, deprecated?: boolean, nested_flatbuffer?: string}} Field
 * @typedef {{name: string, fields: Field[]}} Compound
 * @typedef {{name: string, bit_flags: boolean, values: Record<string, unknown>}} Enum
 *
 * @typedef {object} Component
 * @property {string} name
 * @property {string} [short_name]
 * @property {"tag" | "value" | "text" | "collection" | "document" | "template"} kind
 * @property {boolean} sparse
 * @property {string} [ecsd_sampled] Its interval.
 * @property {string} [collection]
 * @property {number} [capacity]
 * @property {Field[]} [fields]
 * @property {Compound[]} [structs]
 * @property {Compound[]} [tables]
 * @property {Compound[]} [unions]
 * @property {Enum[]} [enums]
 */

/**
 * @typedef {object} Entity
 * @property {string} entity
 * @property {string} [name]
 * @property {string} [ttl]
 * @property {Record<string, any>} components 64-bit integers are strings, and must stay so.
 * @property {Record<string, number>} lengths Of collections, which come in part.
 * @property {Record<string, number>} omitted The bytes of values that were too large to send.
 * @property {Record<string, string>} fingerprints Of texts and documents, where one entity is read.
 *
 * @typedef {{sequence: number, rows: Entity[]}} Listing
 * @typedef {Listing & {count: number, offset: number}} Page Some of a query's `count` matches.
 */

/**
 * @typedef {{count: number, first: {entity: string, name: string}[]}} Crowd
 * @typedef {"despawn" | "remove" | "clear" | "refuse"} Policy
 * @typedef {Crowd & {path: string, policy: Policy, is_collection: boolean, where: string}} Holders
 *   Those that point at an entity through one relation. `where` finds them, given `$target`.
 * @typedef {{dependents: Crowd, has_more_dependents: boolean, holders: Holders[], is_complete: boolean}} DespawnPreview
 */

/**
 * @typedef {{address: string, world: string, epoch: string, log_id: string, leader: string, read_only: boolean, replay: boolean, features: string[]} & Rights} Hello
 * @typedef {{token: string, writes?: string[], may: string[]}} Rights With no list of
 *   `writes`, the token may write any component, or too many to list.
 * @typedef {{line: number, time: string, level: string, source: string, text: string}} LogLine
 * @typedef {{sequence: number, time: string, token: string, client: string, address: string, note: string, commands: string[]}} Moment
 */

/**
 * @typedef {{kind: string, component: string, text: string, cause?: string, former?: string}} Change
 *
 * @typedef {object} HistoryLine What one request did to an entity, or samples in a row.
 * @property {string} entity
 * @property {number} first_sequence
 * @property {string} first_time
 * @property {number} sequence
 * @property {string} time
 * @property {string} token Empty if the request needed none.
 * @property {string} client
 * @property {string} address
 * @property {string} note
 * @property {number} samples Zero for a request.
 * @property {Change[]} changes
 * @property {number} unlisted
 *
 * @typedef {{sequence: number, lines: HistoryLine[], has_older: boolean, notes: string[]}} HistoryPage
 * @typedef {{changes: number[], has_earlier: boolean, has_later: boolean, notes: string[]}} Changes
 * @typedef {[time: number, value: number | null, sequence: number]} Point
 * @typedef {{before: number | null, points: Point[], notes: string[]}} Series
 *
 * @typedef {object} Restored
 * @property {string} outcome
 * @property {string | null} past
 * @property {string | null} present
 * @property {string} [name]
 * @property {boolean} [taken_back]
 * @property {{entity: string, name?: string}[]} [holders]
 * @property {string[]} [changed]
 * @property {string[]} [removed]
 *
 * @typedef {object} Restoration
 * @property {number} sequence
 * @property {string} time
 * @property {boolean} dry_run
 * @property {Restored[]} entities
 * @property {{entity: string, text: string}[]} remarks
 * @property {number} unlisted
 */

/**
 * @typedef {object} Stats
 * @property {string} version
 * @property {number} uptime_ms
 * @property {number} entities
 * @property {number} expiring
 * @property {number} table_count
 * @property {number} client_count
 * @property {number} watches
 * @property {number} watch_updates
 * @property {number} shared_watch_updates
 * @property {{p50: number, p99: number, max: number}} watch_rounds_ns
 * @property {number} world_bytes
 * @property {number} memory_bytes
 * @property {number} memory_limit_bytes
 * @property {number} requests
 * @property {number} refused
 * @property {number} stale_handles
 * @property {{p50: number, p99: number, max: number}} latency_ns
 * @property {{name: string, entities: number, bytes: number}[]} components
 * @property {{name: string, kind: string, entries: number, bytes: number}[]} indexes
 * @property {{components: string[], entities: number, bytes: number}[]} tables
 * @property {{connection: number, token: string, name: string, address: string, requests: number, refused: number, buffered_bytes: number}[]} clients
 * @property {number} [waiting_readers]
 * @property {History | null} history
 * @property {((Following | {role: "leader"}) & {replicas: Replica[]}) | null} replication
 * @property {Cluster | null} cluster
 *
 * @typedef {{name: string, term: number, leader: string, min_copies: number, takes_writes: boolean, problem: string, members: Member[]}} Cluster
 * @typedef {{id: string, address: string, role: string, in_sync: boolean, seeding: boolean, connected: boolean, sequence: number, lag_records: number}} Member
 * @typedef {{role: "replica", leader: string, connected: boolean, seeding: boolean, problem: string, lag_records: number, lag_us: number}} Following
 * @typedef {{connection: number, address: string, token: string, seeding: boolean, sequence: number, lag_records: number}} Replica
 *
 * @typedef {{name: string, bytes: number}} Share
 *
 * @typedef {object} History
 * @property {string | null} sync
 * @property {number} journal_bytes
 * @property {number} bytes_per_second
 * @property {number} free_bytes Zero from a replay, or a server that is too old to tell it.
 * @property {boolean} refuses_writes
 * @property {number} oldest_sequence
 * @property {number} newest_sequence
 * @property {{label: string, sequence: number, time: string}[]} marks
 * @property {Share[]} components
 * @property {Share[]} clients
 * @property {number} sample_bytes
 * @property {number} sample_bytes_per_second
 * @property {number} reach_s
 * @property {number} sample_reach_s
 * @property {number} retain_age_s Zero from a server that is too old to tell its reach.
 * @property {string} advice
 */

export {};
