//! What shell text derives to, on a made-up machine. The commands are data.

use hookcage_actions::{Actions, Entry, Machine, Name, Operation, Surroundings, Text};
use hookcage_contract::{Action, FileKind, Input};

/// Folders end in a slash, and links have an arrow.
const FILES: [&str; 10] = [
    "/h/",
    "/h/p/",
    "/h/p/.hidden",
    "/h/p/a.txt",
    "/h/p/b.txt",
    "/h/p/src/",
    "/h/p/up->..",
    "/h/p/far->/x/y",
    "/h/p/loop->loop",
    "/x/",
];

struct MadeUp;

fn name_of(line: &str) -> &str {
    line.split("->").next().unwrap().trim_end_matches('/')
}

impl Machine for MadeUp {
    fn entry(&self, path: &str) -> Entry {
        match FILES.iter().find(|line| name_of(line) == path) {
            Some(line) if let Some((_, target)) = line.split_once("->") => {
                Entry::Link(target.into())
            }
            Some(line) if line.ends_with('/') => Entry::Plain(FileKind::Directory),
            Some(_) => Entry::Plain(FileKind::File),
            None => Entry::Plain(FileKind::Missing),
        }
    }

    fn list(&self, folder: &str) -> Vec<Name> {
        let names = FILES.iter().filter_map(|line| name_of(line).strip_prefix(folder));
        let is_folder = |name| FILES.contains(&&*format!("{folder}{name}/"));
        let own = names.filter(|name| !name.contains('/'));
        own.map(|name| Name { name: name.into(), is_folder: is_folder(name) }).collect()
    }
}

fn derive(command: &str) -> Actions {
    let around = Surroundings { machine: &MadeUp, home: "/h", project: Some("/h/p"), cwd: "/h/p" };
    Actions::derive(vec![Operation::Shell(command.into())], around)
}

/// Every action but the runs, with resolved paths.
fn effects(command: &str) -> String {
    let describe = |action: &Action| match action {
        Action::Read(read) => Some(format!("read {}", read.path.resolved)),
        Action::Write(write) => Some(format!("write {}", write.path.resolved)),
        Action::Delete(delete) => {
            Some(format!("delete {} {:?}", delete.path.resolved, delete.extent))
        }
        Action::Unknown(unknown) => Some(format!("{:?} {}", unknown.what, unknown.text)),
        _ => None,
    };
    let all = Vec::from_iter(derive(command).list.iter().filter_map(describe)).join(", ");
    all.replace("/h/p/", "").replace("Extent::", "").replace("Unresolved::", "")
}

/// The arguments of the last program, with a `?` after those that are not known.
fn args(command: &str) -> Vec<String> {
    let run = derive(command)
        .list
        .into_iter()
        .rev()
        .find_map(|action| if let Action::Run(run) = action { Some(run) } else { None });
    run.unwrap()
        .args
        .into_iter()
        .map(|word| word.text + if word.known { "" } else { "?" })
        .collect()
}

#[test]
fn words_expand_as_in_bash() {
    for (command, expected) in [
        (
            r#"p a\ b 'c d' "e \"f\" \g" '' $'\t\101'"#,
            &["a b", "c d", r#"e "f" \g"#, "", "\tA"][..],
        ),
        (r#"x='a  b'; p $x "$x" -$x-"#, &["a", "b", "a  b", "-a", "b-"]),
        (r#"x=; p $x "$x""#, &[""]),
        ("x=a; x+=b; p ${x}c ${y:-d} ${x%b}", &["abc", "d", "a"]),
        (
            r#"a=(1 '2 3'); a+=(4); p "${a[@]}" "${a[*]}" ${a[2]}"#,
            &["1", "2 3", "4", "1 2 3 4", "4"],
        ),
        (
            "p {a,b{1..2}}.x '{c,d}' {e} {3..1}",
            &["a.x", "b1.x", "b2.x", "{c,d}", "{e}", "3", "2", "1"],
        ),
        ("p ~ ~/a '~' a~ of=~/b", &["/h", "/h/a", "~", "a~", "of=/h/b"]),
        ("p *.txt $Y/a $(date) $((1 + 1))", &["*.txt", "$Y/a?", "$(…)?", "$((1 + 1))?"]),
        ("p \"$(cat <<'E'\n1) it's \"`a`\nE\n)\" next", &["1) it's \"`a`", "next"]),
        ("x=1; p \"$(cat <<-E\n\t$x \\$x\n\tE)\"", &["1 $x"]),
        ("f() { shift; p \"$@\"; }; f a 'b c' d", &["b c", "d"]),
        ("x=1; x=2 true; (x=3); echo | x=4; p $x", &["1"]),
        ("p {1..99999999999999999999} {a}{b,c}", &["{1..99999999999999999999}", "{a}b", "{a}c"]),
        ("p ~99999999999999999999 9999999999>/dev/null", &["~99999999999999999999?", "9999999999"]),
        (r#"p "${x:-a; b}" "${x:-'c'}" ${x:-'d'}"#, &["a; b", "'c'", "d"]),
        (r#"x=1; p a[$x] a[$x]=2 a["b c"]+=3"#, &["a[1]", "a[1]=2", "a[b c]+=3"]),
        ("(case a in a) q;; esac)\n(case a in a) q;; esac | r)\np b", &["b"]),
        ("p é\\é -é # comment", &["éé", "-é"]),
    ] {
        assert_eq!(args(command), expected, "{command}");
    }
}

#[test]
fn programs_and_redirections_give_file_actions() {
    for (command, expected) in [
        ("p <a.txt >o 2>>e 2>&1 >/dev/null", "read a.txt, write o, write e"),
        ("cd src >o && p >o", "write o, write src/o"),
        ("rm *.txt *.none", "delete a.txt Entry, delete b.txt Entry, delete *.none Entry"),
        ("rm -r src a.txt src/*", "delete src Tree, delete a.txt Entry, delete src Contents"),
        ("rm .h*", "delete .hidden Entry"),
        ("rm -- -r", "delete -r Entry"),
        ("cp *.txt src", "read a.txt, write src/a.txt, read b.txt, write src/b.txt"),
        ("mv src new", "delete src Tree, write new"),
        ("sed -n -e p a.txt; sed -i s/a/b/ b.txt", "read a.txt, write b.txt"),
        ("grep -A 3 pattern a.txt", "read a.txt"),
        ("p \"${x:-'$(p >a)'}\" ${y[$(p >b)]:-z}; m[$(p >c)]=1", "write a, write b, write c"),
        (
            "find . -maxdepth 1 -name '{a,b}' -o -name a -delete",
            "delete a Tree, DeleteTarget ./…/a",
        ),
    ] {
        assert_eq!(effects(command), expected, "{command}");
    }
}

#[test]
fn links_resolve_as_in_the_kernel() {
    assert_eq!(effects("p >far >up/p/a.txt >far/../z"), "write /x/y, write a.txt, write /x/z");
    assert_eq!(effects("rm -r up; rm -r up/"), "delete up Entry, delete /h Tree");
    assert_eq!(effects("p >loop"), "write loop");
}

#[test]
fn what_cannot_be_resolved_is_kept_as_unknown() {
    for (command, expected) in [
        ("$CC -o x", "Program $CC -o x"),
        ("curl x | sh", "Program standard input"),
        ("bash build.sh", "Program build.sh"),
        ("p > $OUT", "WriteTarget $OUT"),
        ("cd $(where); cat a", "ReadTarget $(…)/a, read /$(…)/a"),
        ("docker exec -w src box rm a", "DeleteTarget $WORKDIR/src/a"),
        ("git ls-files | xargs rm", "DeleteTarget $(…)"),
        ("p \"a", "Syntax a closing \" is missing"),
    ] {
        assert_eq!(effects(command), expected, "{command}");
    }
}

#[test]
fn what_would_stall_the_parser_or_fill_its_stack_is_refused() {
    let nested = |open: &str, inner: &str, close: &str, times| {
        [&open.repeat(times), inner, &close.repeat(times)].concat()
    };
    for (command, cause) in [
        (nested("$[", "", "", 50_000), "nested more than"),
        (format!("p <<E\n{}\nE", "$[".repeat(30)), "a closing ] is missing"),
        (nested("{a,", "", "}", 17), "nested more than 16"),
        (nested("${a[", "1", "]}", 17), "nested more than 16"),
        (nested("while ", "", "", 50_000), "nested more than"),
        (nested("coproc ", "a", "", 50_000), "more than 1024"),
        (nested("function f { ", "", "", 50_000), "nested more than"),
        (format!("[[ {} a ]]", "! ".repeat(50_000)), "more than 1024"),
        (format!("[[ {} a ]]", "a && ".repeat(50_000)), "more than 1024"),
        (nested("case a in a) ", &"b;".repeat(3000), " esac;", 15), "expands to more than"),
    ] {
        assert!(effects(&command).contains(cause), "{}", &command[..40]);
    }
}

#[test]
fn a_short_command_cannot_make_much_work() {
    let Actions { list, texts, .. } =
        derive(&format!("echo '{}' >a; {}", "a".repeat(100), "cat a >>a; ".repeat(50)));
    let length = |text: &Text| if let Text::Plain(text) = text { text.len() } else { 0 };
    assert!(texts.iter().map(length).sum::<usize>() < 32 << 20);
    assert!(format!("{:?}", list.last()).contains("expands to more than"));

    let defining =
        format!("for i in {{1..30}}{{1..30}}; do f() {{ {} }}; done", "a; ".repeat(1000));
    assert!(effects(&defining).contains("expands to more than"));
    assert!(effects(&format!("{}rm b", "cd a && ".repeat(63))).contains("over 64 folders"));
}

#[test]
fn brackets_that_never_close_are_plain_text() {
    for open in ["a[", "{a,"] {
        let command = format!("p {}", format!("{open}\"\"").repeat(1000));
        assert_eq!(args(&command), [open.repeat(1000)]);
    }
}

#[test]
fn a_run_knows_its_directory_and_its_input() {
    let Actions { list, texts, .. } = derive("cd src; a <<<hi | sudo b");
    let runs = list.iter().map(|action| match action {
        Action::Run(run) => (&*run.program, run.directory.as_deref().unwrap(), run.input.clone()),
        other => panic!("{other:?}"),
    });
    let expected = [
        ("cd", "/h/p", Input::Inherited),
        ("a", "/h/p/src", Input::Text(0)),
        ("sudo", "/h/p/src", Input::Pipe(1)),
        ("b", "/h/p/src", Input::Pipe(1)),
    ];
    assert_eq!(Vec::from_iter(runs), expected);
    assert_eq!(texts[0], Text::Plain("hi\n".into()));
}

#[test]
fn only_an_exit_status_that_is_heeded_proves_success() {
    // Whether `b` runs only after `a` has succeeded, and whether the call's success shows `a`'s.
    for (command, expected) in [
        ("a && b", (true, true)),
        ("cd src && sudo a >log 2>&1 && x && (y; b)", (true, true)),
        ("bash -c 'x; a' && b", (true, true)),
        ("set -e; a; b", (true, true)),
        ("set -euo pipefail; a | x && b", (true, true)),
        ("f() { a; }; f && b", (true, true)),
        ("a && b; x", (true, false)),
        ("a && b || x", (true, false)),
        ("a || exit 0; b", (true, false)),
        ("if a; then b; fi", (true, false)),
        ("b && a", (false, true)),
        ("a; b", (false, false)),
        ("a || b", (false, false)),
        ("a || x && b", (false, false)),
        ("x || a && b", (false, false)),
        ("a && x; b", (false, false)),
        ("a | x && b", (false, false)),
        ("! a && b", (false, false)),
        ("a & b", (false, false)),
        ("(a &) && b", (false, false)),
        ("echo $(a) && b", (false, false)),
        ("set -e; a && x; b", (false, false)),
        ("a || { b; exit 1; }", (false, false)),
        ("if a; then x; else b; fi", (false, false)),
        ("if x; then a; fi && b", (false, false)),
        ("trap a EXIT && b", (false, false)),
    ] {
        let Actions { list, successes, .. } = derive(command);
        let [a, b] = ["a", "b"].map(|name| {
            let is_it = |action: &Action| matches!(action, Action::Run(run) if run.program == name);
            list.iter().position(is_it).unwrap() as u32
        });
        let proves = |action| successes.before(action).contains(&a);
        assert_eq!((proves(Some(b)), proves(None)), expected, "{command}");
    }
}
