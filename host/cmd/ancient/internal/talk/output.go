package talk

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/term"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/client"
	"github.com/ancientos/ancient/ws/terminal"
)

// maxWidth keeps prose readable on a wide terminal.
const maxWidth = 100

// terminalWidth returns 0 unless out is a terminal.
func terminalWidth(out io.Writer) int {
	file, ok := out.(*os.File)
	if !ok {
		return 0
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return 0
	}
	return width
}

func wantsColor() bool { return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" }

func (c *call) style(out io.Writer) terminal.Style {
	width := terminalWidth(out)
	return terminal.Style{Width: min(width, maxWidth), Color: width > 0 && wantsColor(), Program: c.program(), Full: c.full}
}

// program is how this command was called, so that a hint can be pasted as it is.
func (c *call) program() string {
	program := os.Args[0]
	if onPath, _ := exec.LookPath(filepath.Base(program)); onPath == program {
		program = filepath.Base(program)
	}
	program = terminal.ShellWord(program)
	for _, name := range []string{"home", "channel"} {
		if flag := c.cmd.Flag(name); flag != nil && flag.Changed {
			program += " --" + name + " " + terminal.ShellWord(flag.Value.String())
		}
	}
	return program
}

func writeLines(out io.Writer, lines []string) error {
	if len(lines) == 0 {
		return nil
	}
	_, err := io.WriteString(out, strings.Join(lines, "\n")+"\n")
	return err
}

// finish prints a reply, and ends the command with status.
func (c *call) finish(reply *card.Reply, status int) error {
	if err := c.print(reply); err != nil {
		return err
	}
	return exitWith(status)
}

func (c *call) print(reply *card.Reply) error {
	out := c.cmd.OutOrStdout()
	if !c.asJSON {
		return writeLines(out, c.style(out).Reply(reply))
	}
	_, err := out.Write(append(terminal.JSON(client.JSON(reply)), '\n'))
	return err
}
