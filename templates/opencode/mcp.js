// Written by `afterword install`, and removed by `afterword uninstall`.
// It registers `afterword mcp`, unless your settings have a server of that name.
const SERVER = { type: "local", command: {{ command | json }}, environment: {{ env | json }} }

export default {
  id: "afterword-mcp",
  // OpenCode 1
  server: async () => ({
    config: async (config) => {
      config.mcp = { afterword: SERVER, ...config.mcp }
    },
  }),
  // OpenCode 2
  setup: async (ctx) => {
    await ctx.mcp?.transform((servers) => {
      if (!servers.get("afterword")) servers.set("afterword", SERVER)
    })
  },
}
