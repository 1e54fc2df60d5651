//! The programs whose effects are known. To add one, add a line.

use hookcage_contract::WriteMode::{Append, Edit, Replace};

use super::Effect::{self, *};
use super::{Program, printers};

const fn program(names: &'static str, valued: &'static str, effect: Effect) -> Program {
    Program { names, valued, effect }
}

const WRAP: Effect = Wrap { skip: 0, chdir: "", inert: "" };

#[rustfmt::skip]
pub static PROGRAMS: &[Program] = &[
    // Deleting
    program("rm grm", "", Delete("-r -R --recursive")),
    program("rmdir unlink", "", Delete("")),
    program("rimraf trash trash-put", "", DeleteTree),
    program("find gfind", "", Find),

    // Writing
    program("cp gcp", "-t --target-directory -S --suffix", Copy),
    program("install", "-t --target-directory -S --suffix -m --mode -o --owner -g --group", Copy),
    program("mv gmv", "-t --target-directory -S --suffix", Move),
    program("ln", "-t --target-directory -S --suffix", Link),
    program("tee", "", Tee),
    program("touch", "-d --date -r --reference -t", Write(Append)),
    program("truncate", "-s --size -r --reference", Write(Edit)),
    program("shred", "-n --iterations -s --size", Write(Replace)),
    program("sponge", "", Write(Replace)),
    program("dd", "", BlockCopy),
    program("sed gsed", "-e --expression -f --file -l --line-length",
        Filter { script: "-e --expression -f --file", in_place: "-i -I --in-place" }),
    program("perl", "-e -E -I -M -m -F", Filter { script: "-e -E", in_place: "-i" }),
    program("curl", "-o --output -H --header -d --data -X --request -u --user -F --form -A -w", Output("-o --output")),
    program("wget", "-O --output-document", Output("-O --output-document")),
    program("sort", "-o --output -k --key -t --field-separator", Output("-o --output")),

    // Reading
    program("cat", "", Concatenate),
    program("head tail", "-n --lines -c --bytes", Read),
    program("less more tac nl strings", "", Read),
    program("grep egrep fgrep", "-e --regexp -f --file -A -B -C -m --max-count --include --exclude --exclude-dir",
        Filter { script: "-e --regexp -f --file", in_place: "" }),

    // Starting other programs
    program("sudo", "-u --user -g --group -h --host -p --prompt -C --close-from -D --chdir -R --chroot -T -U -r -t",
        Wrap { skip: 0, chdir: "-D --chdir", inert: "-l --list" }),
    program("env", "-u --unset -C --chdir", Wrap { skip: 0, chdir: "-C --chdir", inert: "" }),
    program("command", "", Wrap { skip: 0, chdir: "", inert: "-v -V" }),
    program("timeout gtimeout", "-s --signal -k --kill-after", Wrap { skip: 1, chdir: "", inert: "" }),
    program("doas", "-u -C", WRAP),
    program("builtin nohup setsid busybox caffeinate", "", WRAP),
    program("exec", "-a", WRAP),
    program("time", "-f --format -o --output", WRAP),
    program("nice", "-n --adjustment", WRAP),
    program("ionice", "-c --class -n --classdata", WRAP),
    program("stdbuf", "-i --input -o --output -e --error", WRAP),
    program("npx bunx", "-p --package", WRAP),
    program("xargs", "-I -J -n --max-args -P --max-procs -L -s --max-chars -d --delimiter -E -a --arg-file", Xargs),
    program("sh bash zsh dash ksh ash", "-o -O --rcfile --init-file", Shell),
    program("su", "-c --command -s --shell -g --group", ShellOption("-c --command")),

    // Printing a path that another command then uses
    program("realpath readlink", "", Print(printers::realpath)),
    program("dirname", "", Print(printers::dirname)),
    program("basename", "-s --suffix", Print(printers::basename)),
    program("whoami", "", Print(printers::whoami)),
    program("mktemp", "-p --suffix", Print(printers::mktemp)),
    program("ls", "", Print(printers::ls)),
    program("git", "-C -c", Print(printers::git)),
];
