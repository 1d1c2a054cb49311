package command

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Nothing in the form of argv tells `node -p {x}` from `git commit -m {x}`, so a
// value that is a whole argument is judged by these well-known programs. They
// catch common slips; they are no proof that another program only reads it.
var (
	// interpreter takes a script, or the file of one.
	interpreter = regexp.MustCompile(
		`^((ba|da|z|k|mk|a|fi|c|tc)?sh|su|(python|pypy|perl|ruby|php|lua|tclsh)[0-9.]*|node(js)?|[gmn]?awk|sed|osascript|rscript)$`)
	scriptOption = regexp.MustCompile(`^(-[a-zA-Z]*[ceE][a-z]*|--command|--eval)$`)
	// rereader hands all of its arguments to a shell.
	rereader = regexp.MustCompile(`^(ssh|watch|parallel|cmd|powershell|pwsh|.*\.(bat|cmd))$`)
	// launchers run another program, named after this many operands of their own.
	launchers = map[string]int{
		"env": 0, "sudo": 0, "doas": 0, "pkexec": 0, "runuser": 0, "nohup": 0, "nice": 0, "ionice": 0, "setsid": 0,
		"stdbuf": 0, "time": 0, "xargs": 0, "busybox": 0, "watch": 0, "systemd-run": 0, "nsenter": 0, "unshare": 0,
		"timeout": 1, "flock": 1, "chroot": 1, "chrt": 1, "taskset": 1, "ssh": 1,
	}

	assignment = regexp.MustCompile(`^([A-Za-z_]\w*)=\S*$`)
	// commandLine begins with a fixed program: "systemctl restart ".
	commandLine = regexp.MustCompile(`^[^\s=-][^\s=]*\s`)
)

func programName(path string) string {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".exe")
}

// choosesProgram reports whether a value that follows these arguments, and
// prefix within its own, could be what a launcher or an interpreter runs.
func choosesProgram(before []string, prefix string) bool {
	if isScript(before) {
		return prefix == ""
	}
	if !awaitsProgram(before) || commandLine.MatchString(prefix) {
		return false
	}
	variable := assignment.FindStringSubmatch(prefix)
	return variable == nil || loadsCode.MatchString(variable[1])
}

// awaitsProgram reports whether these arguments may have yet to name what runs.
// A word after an option may be that option's value, so it names nothing.
func awaitsProgram(before []string) bool {
	operands, afterOption, optioned := 0, false, false
	for i, word := range before {
		own, launches := launchers[programName(word)]
		switch {
		case launches:
			operands, afterOption, optioned = own, false, false
		case strings.HasPrefix(word, "-"):
			afterOption, optioned = word != "--" && !strings.Contains(word, "="), true
		case interpreter.MatchString(programName(word)):
			return i == len(before)-1
		case afterOption || assignment.MatchString(word):
			afterOption = false
		case operands > 0:
			operands--
		default:
			return false
		}
	}
	return operands == 0 || optioned
}

// isScript reports whether the argument after these follows an interpreter's options.
// After a script's file, as in "python backup.py -c", options are the script's own.
func isScript(before []string) bool {
	optioned := false
	for i, word := range slices.Backward(before) {
		switch {
		case interpreter.MatchString(programName(word)):
			return i < len(before)-1
		case strings.HasPrefix(word, "-"):
			optioned = optioned || scriptOption.MatchString(word)
		case !optioned || strings.ContainsAny(word, "./"):
			return false
		}
	}
	return false
}

// isReadAgain reports whether a shell or an interpreter reads the argument after these.
func isReadAgain(before []string) bool {
	return isScript(before) || slices.ContainsFunc(before, func(s string) bool { return rereader.MatchString(programName(s)) })
}
