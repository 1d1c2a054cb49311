package app

import (
	"github.com/ancientos/ancient/adapters/chen"
	"github.com/ancientos/ancient/adapters/files/trash"
	"github.com/ancientos/ancient/adapters/llm"
	"github.com/ancientos/ancient/adapters/mcp"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/config"
	"github.com/ancientos/ancient/ws/discord"
	"github.com/ancientos/ancient/ws/push"
)

// File is ancient.toml. docs/configuration.md describes each setting.
type File struct {
	Capability  map[string]capabilityTable  `toml:"capability"`
	Workflow    map[string]workflowTable    `toml:"workflow"`
	Observation map[string]observationTable `toml:"observation"`
	Secrets     map[string]config.Secret    `toml:"secrets"`
	MCP         map[string]mcp.Settings     `toml:"mcp"`

	Server  serverTable      `toml:"server"`
	Files   filesTable       `toml:"files"`
	Limits  limitsTable      `toml:"limits"`
	Router  routerTable      `toml:"router"`
	Posture postureTable     `toml:"posture"`
	LLM     *llm.Settings    `toml:"llm"`
	Chen    chen.Settings    `toml:"chen"`
	Discord discord.Settings `toml:"discord"`
	Push    push.Settings    `toml:"push"`
}

// gateSettings are those that any capability has, whoever provides it.
type gateSettings struct {
	Description   string           `toml:"description"`
	AuthorityMode string           `toml:"authority_mode"`
	OnApprove     string           `toml:"on_approve"`
	PlanReview    *bool            `toml:"plan_review"`
	ReadOnly      *bool            `toml:"read_only"`
	Phrases       []string         `toml:"phrases"`
	Verbatim      []string         `toml:"verbatim"`
	Inverse       string           `toml:"inverse"`
	ExpiresAfter  adapter.Duration `toml:"expires_after"`
}

// callSettings describe one HTTP request or one command.
type callSettings struct {
	Method    string            `toml:"method"`
	URL       string            `toml:"url"`
	Headers   map[string]string `toml:"headers"`
	Body      string            `toml:"body"`
	Argv      []string          `toml:"argv"`
	Dir       string            `toml:"dir"`
	Env       map[string]string `toml:"env"`
	Timeout   adapter.Duration  `toml:"timeout"`
	Expect    string            `toml:"expect"`
	ExitCodes []int             `toml:"exit_codes"`
}

// paramTables hold a JSON Schema for each parameter.
type paramTables map[string]map[string]any

type capabilityTable struct {
	gateSettings
	callSettings
	// Adapter is left out to change a capability that something else provides.
	Adapter string        `toml:"adapter"`
	Params  paramTables   `toml:"params"`
	Check   *callSettings `toml:"check"`
	Preview *callSettings `toml:"preview"`
	Touches []string      `toml:"touches"`
}

type workflowTable struct {
	gateSettings
	Params paramTables `toml:"params"`
	Steps  []struct {
		Capability string         `toml:"capability"`
		Params     map[string]any `toml:"params"`
	} `toml:"steps"`
}

type observationTable struct {
	Description string      `toml:"description"`
	Terms       []string    `toml:"terms"`
	Agents      bool        `toml:"agents"`
	Params      paramTables `toml:"params"`

	// An observation is a call of its own, or a pinned read of a plugin or an MCP server.
	callSettings
	Adapter   string         `toml:"adapter"`
	Plugin    string         `toml:"plugin"`
	MCP       string         `toml:"mcp"`
	Read      string         `toml:"read"`
	Pin       string         `toml:"pin"`
	Arguments map[string]any `toml:"arguments"`
}

type serverTable struct {
	Listen    string   `toml:"listen"`
	PublicURL string   `toml:"public_url"`
	Hosts     []string `toml:"hosts"`
	Origins   []string `toml:"origins"`
	TLSCert   string   `toml:"tls_cert"`
	TLSKey    string   `toml:"tls_key"`
}

type filesTable struct {
	Roots map[string]string `toml:"roots"`
	Trash trash.Settings    `toml:"trash"`
}

type limitsTable struct {
	RequestsPerSecond int `toml:"requests_per_second"`
	OpenActions       int `toml:"open_actions"`
	AgentOpenActions  int `toml:"agent_open_actions"`
	AgentMiBPerDay    int `toml:"agent_mib_per_day"`
	Connections       int `toml:"connections"`
}

type routerTable struct {
	ExecutionTerms []string `toml:"execution_terms"`
	MutationTerms  []string `toml:"mutation_terms"`
	DangerTerms    []string `toml:"danger_terms"`
	// Examples are phrasings by intent.
	Examples map[string][]string `toml:"examples"`
}

type postureTable struct {
	Mode     string            `toml:"mode"`
	Profile  string            `toml:"profile"`
	Profiles map[string]string `toml:"profiles"`
}

// DefaultListen is on loopback, so that nothing is exposed until the operator says so.
const DefaultListen = "127.0.0.1:7427"

func defaults() File {
	return File{
		Server:  serverTable{Listen: DefaultListen},
		Limits:  limitsTable{RequestsPerSecond: 1000, OpenActions: 20_000, AgentOpenActions: 200, AgentMiBPerDay: 512},
		Posture: postureTable{Mode: "balanced", Profile: defaultProfile},
	}
}
