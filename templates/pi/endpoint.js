import { createHash } from "node:crypto"

// An extension can send a provider to a gateway. The address may hold a key, so only its hash is kept.
const endpointOf = (model) => model?.baseUrl && createHash("sha256").update(model.baseUrl).digest("hex")
