package app

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/ancientos/ancient/adapters/chen"
	"github.com/ancientos/ancient/adapters/files"
	"github.com/ancientos/ancient/adapters/llm"
	"github.com/ancientos/ancient/adapters/mcp"
	"github.com/ancientos/ancient/adapters/registry"
	"github.com/ancientos/ancient/host/config"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/host/plugin"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route"
)

//go:embed starter.toml
var starter []byte

const defaultProfile = "default"

// Setup is an ancient.toml that has been checked whole. Making one starts nothing.
type Setup struct {
	File
	Registry rubick.Config

	home               home.Home
	source             []byte
	configured         atomic.Pointer[rubick.Registry]
	files              *files.Files
	keys               keyIndex
	lastKey            string
	secretReader       *config.SecretReader
	tuning             kernel.Tuning
	pluginObservations []plugin.Observation
	mcpObservations    []mcp.Observation
}

// ReadSetup reads a home's configuration, which is empty if there is no file.
func ReadSetup(h home.Home) (*Setup, error) {
	source, err := os.ReadFile(h.Config())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return parseSetup(h, source, config.NewSecretReader(h.Dir))
}

// Vocabulary returns the phrases, terms and observations of a home's configuration.
func Vocabulary(h home.Home) (card.Vocabulary, error) {
	setup, err := ReadSetup(h)
	if err != nil {
		return card.Vocabulary{}, err
	}
	return setup.Snapshot().Vocabulary, nil
}

// Snapshot returns the registry of the configuration alone, without plugins and MCP servers.
func (s *Setup) Snapshot() *rubick.Snapshot {
	alone := rubick.New(func(*rubick.Snapshot) {})
	s.configure(alone)
	return alone.Snapshot()
}

// configure puts the setup's capabilities in a registry.
func (s *Setup) configure(r *rubick.Registry) {
	s.configured.Store(r)
	r.Configure(s.Registry)
}

func parseSetup(h home.Home, source []byte, secrets *config.SecretReader) (*Setup, error) {
	s := &Setup{File: defaults(), home: h, source: source, secretReader: secrets}
	text := config.Text(source)
	if err := config.Decode(text, &s.File); err != nil {
		return nil, err
	}
	s.keys, s.lastKey = indexKeys(text)
	for _, add := range []func() error{
		s.addSecrets, s.addServer, s.addLimits, s.addFiles, s.addChen, s.addCapabilities, s.addAutomaticReads,
		s.addWorkflows, s.addObservations, s.addRouter, s.addPosture, s.addModel, s.checkServices,
	} {
		if err := add(); err != nil {
			return nil, config.Locate(text, errRedacted(s, err))
		}
	}
	s.Registry.Capabilities = append(s.Registry.Capabilities,
		registry.New(func() []card.Capability { return s.configured.Load().Snapshot().DescribeAll() }))
	if err := s.Registry.Check(); err != nil {
		return nil, config.Locate(text, err)
	}
	return s, nil
}

func errRedacted(s *Setup, err error) error {
	if fault, ok := errors.AsType[*config.TableError](err); ok {
		fault.Err = errors.New(s.Registry.Secrets.Redact(fault.Err.Error()))
	}
	return err
}

// each calls add for the tables of one kind, by name, and blames the one that fails.
func each[T any](kind string, tables map[string]T, add func(name string, table T) error) error {
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		if err := add(name, tables[name]); err != nil {
			return config.In(kind+"."+name, err)
		}
	}
	return nil
}

func (s *Setup) addSecrets() (err error) {
	if s.Server.TLSKey != "" { // read only so that it is redacted
		if _, err := s.secretReader.Read(map[string]config.Secret{"tls-key": {File: s.Server.TLSKey}}); err != nil {
			return err
		}
	}
	s.Registry.Secrets, err = s.secretReader.Read(s.Secrets)
	return err
}

func (s *Setup) addServer() error {
	if (s.Server.TLSCert == "") != (s.Server.TLSKey == "") {
		return config.In("server", errors.New("tls_cert and tls_key go together"))
	}
	if public := s.Server.PublicURL; public != "" {
		if u, err := url.Parse(public); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return config.In("server", errors.New(`public_url is an address such as "https://ancient.home.example"`))
		}
	}
	return nil
}

func (s *Setup) addLimits() error {
	l := s.Limits
	if min(l.RequestsPerSecond, l.OpenActions, l.AgentOpenActions, l.AgentMiBPerDay, l.Connections) < 0 {
		return config.In("limits", errors.New("a limit cannot be negative"))
	}
	s.tuning = kernel.Tuning{
		RequestsPerSecond: l.RequestsPerSecond, OpenActions: l.OpenActions, AgentOpenActions: l.AgentOpenActions,
		AgentBytesPerDay: int64(l.AgentMiBPerDay) << 20,
	}
	return nil
}

func (s *Setup) addChen() error {
	set, err := chen.New(s.Chen, s.Registry.Secrets)
	for _, dir := range s.Chen.Folders() {
		err = cmp.Or(err, s.checkFolder(dir))
	}
	s.Registry.Add(set)
	return config.In("chen", err)
}

func (s *Setup) addRouter() error {
	v := &s.Registry.Vocabulary
	v.ExecutionTerms, v.MutationTerms, v.DangerTerms = s.Router.ExecutionTerms, s.Router.MutationTerms, s.Router.DangerTerms
	for _, name := range slices.Sorted(maps.Keys(s.Router.Examples)) {
		intent := card.Intent(name)
		if route.Question(intent) == "" && intent != card.Unknown {
			return config.In("router", fmt.Errorf("examples are for the kinds of question, such as %s, and %q is not one",
				card.WorkflowStateAnalysis, name))
		}
		for _, text := range s.Router.Examples[name] {
			v.Examples = append(v.Examples, card.Example{Intent: intent, Text: text})
		}
	}
	return nil
}

func (s *Setup) addPosture() error {
	prompt, defined := s.Posture.Profiles[s.Posture.Profile]
	if !defined && s.Posture.Profile != defaultProfile {
		return config.In("posture", fmt.Errorf("the profile %q is not under [posture.profiles]", s.Posture.Profile))
	}
	s.Registry.Posture = rubick.Posture{Mode: s.Posture.Mode, Profile: s.Posture.Profile, Prompt: prompt}
	return nil
}

// reportIntents maps the names in llm.Reports to the questions that they answer.
var reportIntents = map[string]card.Intent{
	"advisory": card.AdvisorySynthesis, "capability": card.CapabilityInspection, "constitution": card.ConstitutionalInspection,
	"coordination": card.CoordinationAwareness, "governance": card.GovernanceInspection, "readiness": card.OperationalAwareness,
	"replay": card.ReplayInspection, "topology": card.TopologyInspection, "workflow": card.WorkflowStateAnalysis,
}

func (s *Setup) addModel() error {
	if s.LLM == nil {
		return nil
	}
	model, provider, err := llm.New(*s.LLM, s.Registry.Secrets)
	if err != nil {
		return config.In("llm", err)
	}
	s.tuning.Model, s.Registry.Providers = model, append(s.Registry.Providers, provider)
	for _, report := range s.LLM.Context {
		s.tuning.Context = append(s.tuning.Context, reportIntents[strings.ToLower(strings.TrimSpace(report))])
	}
	return nil
}

func (s *Setup) checkServices() error {
	return cmp.Or(
		each("mcp", s.MCP, func(name string, server mcp.Settings) error {
			return cmp.Or(rubick.CheckName(name), server.Validate())
		}),
		config.In("discord", s.Discord.Validate()),
		config.In("push", s.Push.Validate()),
	)
}
