// Dbos runs request, approve, run as a DBOS workflow that waits for a message,
// on a PostgreSQL cluster of its own with the default, synced, commits.
//
//	dbos FOLDER URL CLIENTS SECONDS   prints the cycles a second as JSON
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net/http"
	"os"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	"golang.org/x/sync/errgroup"
)

var web = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 5 {
		log.Fatal("usage: dbos FOLDER URL CLIENTS SECONDS")
	}
	clients, badClients := strconv.Atoi(os.Args[3])
	duration, badSeconds := time.ParseDuration(os.Args[4] + "s")
	if err := errors.Join(badClients, badSeconds); err != nil {
		log.Fatal(err)
	}
	if err := run(os.Args[1], os.Args[2], clients, duration); err != nil {
		log.Fatal(err)
	}
}

func run(folder, url string, clients int, duration time.Duration) (err error) {
	database, stop, err := startPostgres(folder)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stop()) }()
	quiet := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))
	ctx, err := dbos.NewContext(context.Background(), dbos.Config{AppName: "peer", DatabaseURL: database, Logger: quiet})
	if err != nil {
		return err
	}
	dbos.RegisterWorkflow(ctx, act)
	if err := dbos.Launch(ctx); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, dbos.Shutdown(ctx, 5*time.Second)) }()

	if _, err := measure(ctx, url, clients, duration/2); err != nil { // fills the pool
		return err
	}
	rate, err := measure(ctx, url, clients, duration)
	fmt.Printf("{\"per_second\":%f}\n", rate)
	return err
}

func act(ctx dbos.Context, url string) (int, error) {
	if decision, err := dbos.Recv[string](ctx, "decision", time.Minute); decision != "approve" {
		return 0, err
	}
	return dbos.RunAsStep(ctx, func(context.Context) (int, error) {
		response, err := web.Post(url, "", nil)
		if err != nil {
			return 0, err
		}
		_, err = io.Copy(io.Discard, response.Body)
		return response.StatusCode, errors.Join(err, response.Body.Close())
	})
}

func cycle(ctx dbos.Context, url string) error {
	workflow, err := dbos.RunWorkflow(ctx, act, url+"/desk")
	if err != nil {
		return err
	}
	if err := dbos.Send(ctx, workflow.GetWorkflowID(), "approve", "decision"); err != nil {
		return err
	}
	status, err := workflow.GetResult()
	if err == nil && status != http.StatusOK {
		return fmt.Errorf("the action ended with status %d", status)
	}
	return err
}

func measure(ctx dbos.Context, url string, clients int, duration time.Duration) (perSecond float64, err error) {
	var cycles atomic.Int64
	var group errgroup.Group
	start := time.Now()
	for range clients {
		group.Go(func() error {
			for ; time.Since(start) < duration; cycles.Add(1) {
				if err := cycle(ctx, url); err != nil {
					return err
				}
			}
			return nil
		})
	}
	err = group.Wait()
	return float64(cycles.Load()) / time.Since(start).Seconds(), err
}
