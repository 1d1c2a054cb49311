package discord

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/disgoorg/snowflake/v2"
)

// Settings is the [discord] table. Its zero value connects to nothing.
type Settings struct {
	// Token is the bot's token, usually "{secret.discord}".
	Token string `toml:"token"`
	// Users maps a Discord user's id to a principal. Nobody else is heard.
	Users map[string]string `toml:"users"`
	// Channels maps a Discord channel's id to an Ancient channel.
	Channels map[string]string `toml:"channels"`
	// APIURL replaces Discord's own address, for a proxy or a stand-in.
	APIURL string `toml:"api_url"`
	// PublicURL is the web console's address, for cards too long for Discord.
	PublicURL string `toml:"-"`
}

func (s Settings) empty() bool {
	return s.Token == "" && s.APIURL == "" && len(s.Users)+len(s.Channels) == 0
}

// Validate names the first setting that is wrong.
func (s Settings) Validate() error {
	if s.empty() {
		return nil
	}
	if s.Token == "" {
		return errors.New(`token is missing; set token = "{secret.discord}" and declare that secret under [secrets]`)
	}
	if s.APIURL != "" {
		if address, err := url.Parse(s.APIURL); err != nil || address.Host == "" || !strings.HasPrefix(address.Scheme, "http") {
			return errors.New("api_url must be an address that begins with https:// or http://")
		}
	}
	if err := validateIDs("users", "operator", s.Users); err != nil {
		return err
	}
	return validateIDs("channels", "main", s.Channels)
}

func validateIDs(setting, example string, names map[string]string) error {
	if len(names) == 0 {
		return fmt.Errorf(`%s is empty, so nobody would be heard; set %s = { "DISCORD_ID" = %q }`, setting, setting, example)
	}
	for _, id := range slices.Sorted(maps.Keys(names)) {
		if parsed, err := snowflake.Parse(id); err != nil || parsed == 0 || parsed.String() != id {
			return fmt.Errorf("%s: %q is not a Discord id; turn on Developer Mode in Discord and use Copy ID", setting, id)
		}
		if names[id] == "" {
			return fmt.Errorf("%s: %s needs a name, such as %q", setting, id, example)
		}
	}
	return nil
}
