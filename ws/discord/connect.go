package discord

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/disgoorg/disgo/gateway"
	"github.com/disgoorg/disgo/rest"
	"github.com/gorilla/websocket"
	"golang.org/x/time/rate"

	"github.com/ancientos/ancient/wasm/card"
)

const (
	closeBadToken   = 4004
	closeBadIntents = 4014
)

// connect holds the gateway open until the bot closes. disgo resumes and
// reconnects by itself, except after the refusals that are final.
func (b *Bot) connect(token string) {
	var address string
	err := b.retry("gateway", func() error {
		found, err := b.api.GetGateway(rest.WithCtx(b.ctx))
		if found == nil {
			return cmp.Or(err, errNoAnswer)
		}
		address = found.URL
		return err
	})
	if err != nil {
		return
	}
	connection := gateway.New(token, b.dispatch,
		gateway.WithURL(address),
		gateway.WithLogger(quiet),
		gateway.WithCompression(gateway.CompressionNone),
		gateway.WithIntents(gateway.IntentGuildMessages, gateway.IntentDirectMessages, gateway.IntentMessageContent),
		gateway.WithIdentifyRateLimiter(identifyBudget{b.ctx, rate.NewLimiter(rate.Every(2*time.Minute), 10)}),
		gateway.WithDialer(&websocket.Dialer{Proxy: http.ProxyFromEnvironment, HandshakeTimeout: 30 * time.Second, NetDialContext: b.dial}),
		gateway.WithCloseHandler(func(_ gateway.Gateway, err error, _ bool) { b.report("gateway", explainClose(err)) }),
	)
	b.mu.Lock()
	b.gateway = connection
	b.mu.Unlock()
	if err := connection.Open(b.ctx); err != nil {
		b.report("gateway", explainClose(err))
		return
	}
	<-b.ctx.Done()
	closing, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	connection.Close(closing)
}

// errStopped ends disgo's reconnecting, which outlives its Close and stops only
// for a refusal that Discord calls final.
var errStopped = &websocket.CloseError{Code: closeBadToken}

func (b *Bot) dial(_ context.Context, network, address string) (net.Conn, error) {
	if b.ctx.Err() != nil {
		return nil, errStopped
	}
	return (&net.Dialer{Timeout: 30 * time.Second}).DialContext(b.ctx, network, address)
}

// identifyBudget keeps sign-ins under 1,000 a day, at which Discord resets the token.
type identifyBudget struct {
	bot     context.Context
	limiter *rate.Limiter
}

func (i identifyBudget) Wait(context.Context, int) error {
	if i.limiter.Wait(i.bot) != nil {
		return errStopped
	}
	return nil
}

func (identifyBudget) Unlock(int)            {}
func (identifyBudget) Close(context.Context) {}

func explainClose(err error) error {
	if closed, ok := errors.AsType[*websocket.CloseError](err); ok {
		switch closed.Code {
		case closeBadToken:
			return errors.New("the bot's token was refused by Discord; correct token under [discord]")
		case closeBadIntents:
			return errors.New("the bot may not read messages; turn on Message Content Intent in Discord's developer portal, then restart Ancient")
		}
	}
	return fmt.Errorf("the connection to Discord has ended: %w", err)
}

// retry repeats a request until it succeeds, Discord refuses it or the bot
// closes. A refusal is never repeated, since enough of them get an address banned.
func (b *Bot) retry(part string, request func() error) error {
	for delay := time.Second; ; delay = min(2*delay, time.Minute) {
		err := request()
		answer, answered := errors.AsType[*rest.Error](err)
		if answered && answer == nil { // disgo's reading of a body that is "null"
			err, answered = errNoAnswer, false
		}
		pause := delay
		switch {
		case err == nil || answered && answer.Code == rest.JSONErrorCodeUnknownMessage:
			b.report(part, nil)
			return err
		case answered && answer.Response.StatusCode == http.StatusTooManyRequests:
			var limit struct {
				RetryAfter float64 `json:"retry_after"`
			}
			if json.Unmarshal(answer.RsBody, &limit) == nil && limit.RetryAfter > 0 {
				pause = time.Duration(limit.RetryAfter * float64(time.Second))
			}
		default:
			b.report(part, errors.New(part+": "+describe(err)))
			if answered && answer.Response.StatusCode < http.StatusInternalServerError {
				sleep(b.ctx, time.Second)
				return err
			}
		}
		if !sleep(b.ctx, pause) {
			return b.ctx.Err()
		}
	}
}

var errNoAnswer = errors.New("the answer was empty")

// describe leaves out a request's URL, which for an interaction holds its token.
func describe(err error) string {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	return card.Clip(card.VisibleLine(fmt.Sprint(err)), 300)
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
		return true
	case <-ctx.Done():
		return false
	}
}

func signal(wake chan struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
