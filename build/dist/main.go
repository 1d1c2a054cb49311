// Dist writes the release to dist/: an archive for each platform, with a static
// binary and the docs, and the checksums of everything in that folder.
package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const checksums = "SHA256SUMS"

func main() {
	log.SetFlags(0)
	out := flag.String("o", "dist", "the folder to write to")
	platforms := flag.String("platforms", "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64", "what to build for")
	flag.Parse()
	if err := os.MkdirAll(*out, 0o755); err != nil {
		log.Fatal(err)
	}
	for platform := range strings.SplitSeq(*platforms, ",") {
		system, processor, _ := strings.Cut(platform, "/")
		if err := release(*out, system, processor); err != nil {
			log.Fatalf("%s: %v", platform, err)
		}
	}
	if err := writeChecksums(*out); err != nil {
		log.Fatal(err)
	}
}

func release(out, system, processor string) (err error) {
	stage, err := os.MkdirTemp("", "ancient-dist-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(stage)) }()
	name := "ancient_" + system + "_" + processor
	dir := filepath.Join(stage, name)
	if err := addDocuments(dir); err != nil {
		return err
	}
	goTool := func(args ...string) ([]byte, error) {
		cmd := exec.Command("go", append(args, "./host/cmd/ancient")...)
		cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+processor), os.Stderr
		return cmd.Output()
	}
	if _, err := goTool("build", "-trimpath", "-ldflags=-s -w", "-o", dir+string(filepath.Separator)); err != nil {
		return err
	}
	modules, err := goTool("list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}")
	if err == nil {
		err = addLicences(dir, string(modules))
	}
	if err != nil {
		return err
	}
	extension, pack := ".tar.gz", packTar
	if system == "windows" {
		extension, pack = ".zip", packZip
	}
	archive, err := os.Create(filepath.Join(out, name+extension))
	if err != nil {
		return err
	}
	log.Println(archive.Name())
	return errors.Join(pack(archive, os.DirFS(stage)), archive.Close())
}

func addDocuments(dir string) error {
	for _, folder := range []string{"docs", "build/deploy"} {
		if err := os.CopyFS(filepath.Join(dir, folder), os.DirFS(folder)); err != nil {
			return err
		}
	}
	for _, file := range []string{"README.md", "CHANGELOG.md"} {
		text, err := os.ReadFile(file)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, file), text, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addLicences gathers the notices of the linked modules, given one a line with its folder.
func addLicences(dir, modules string) error {
	lines := strings.Split(strings.TrimSpace(modules), "\n")
	slices.Sort(lines)
	var notices []byte
	for _, line := range slices.Compact(lines) {
		module, folder, _ := strings.Cut(line, " ")
		for _, pattern := range []string{"LICEN[CS]E*", "COPYING*", "NOTICE*"} {
			files, _ := filepath.Glob(filepath.Join(folder, pattern)) // the pattern is valid
			for _, file := range files {
				if text, err := os.ReadFile(file); err == nil && folder != "" {
					notices = fmt.Appendf(notices, "==== %s ====\n\n%s\n", module, text)
				}
			}
		}
	}
	return os.WriteFile(filepath.Join(dir, "THIRD-PARTY-NOTICES"), notices, 0o644)
}

func packTar(to io.Writer, files fs.FS) error {
	compressed := gzip.NewWriter(to)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(files), archive.Close(), compressed.Close())
}

func packZip(to io.Writer, files fs.FS) error {
	archive := zip.NewWriter(to)
	return errors.Join(archive.AddFS(files), archive.Close())
}

func writeChecksums(out string) error {
	entries, err := os.ReadDir(out)
	if err != nil {
		return err
	}
	var lines []byte
	for _, entry := range entries {
		if entry.IsDir() || entry.Name() == checksums {
			continue
		}
		content, err := os.ReadFile(filepath.Join(out, entry.Name()))
		if err != nil {
			return err
		}
		lines = fmt.Appendf(lines, "%x  %s\n", sha256.Sum256(content), entry.Name())
	}
	return os.WriteFile(filepath.Join(out, checksums), lines, 0o644)
}
