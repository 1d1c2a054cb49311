package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// startPostgres makes a cluster in folder, which listens only on a socket there.
func startPostgres(folder string) (url string, stop func() error, err error) {
	control, err := findControl()
	if err != nil {
		return "", nil, err
	}
	data := filepath.Join(folder, "data")
	command := []string{control, "--silent", "--pgdata", data}
	if os.Geteuid() == 0 { // PostgreSQL does not run as root
		if err := execute(folder, "chown", "postgres", folder); err != nil {
			return "", nil, err
		}
		command = append([]string{"runuser", "-u", "postgres", "--"}, command...)
	}
	pgCtl := func(args ...string) error { return execute(folder, append(command, args...)...) }
	if err := pgCtl("init", "-o", "--auth=trust --username=postgres --no-sync"); err != nil {
		return "", nil, err
	}
	settings := fmt.Sprintf("-c listen_addresses='' -k '%s'", folder)
	if err := pgCtl("start", "--wait", "--log", filepath.Join(folder, "log"), "-o", settings); err != nil {
		return "", nil, err
	}
	stop = func() error { return pgCtl("stop", "--mode", "immediate") }
	return "postgres://postgres@/postgres?host=" + folder, stop, nil
}

func findControl() (string, error) {
	if path, err := exec.LookPath("pg_ctl"); err == nil {
		return path, nil
	}
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/pg_ctl"); len(debian) > 0 {
		return debian[len(debian)-1], nil
	}
	return "", errors.New("pg_ctl was not found; install PostgreSQL")
}

func execute(folder string, argv ...string) error {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = folder
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%v: %w: %s", argv, err, output)
	}
	return nil
}
