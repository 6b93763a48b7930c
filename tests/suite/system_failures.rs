//! When the system fails: no partial output, no stray file, no crash, and never exit 0.

use std::fs::{self, File, Permissions};
use std::io::{Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Stdio;

use sudoku_sieve::{Input, Sieve};

use crate::scratch::*;

fn lines(line: &str, count: usize) -> String {
    format!("{line}\n").repeat(count)
}

#[test]
fn a_full_disk_is_trouble() {
    let scratch = Scratch::with("a.txt", GOOD);
    for command in ["check a.txt", "clean a.txt", "generate -n 1"] {
        scratch
            .run(&format!("{command} -o /dev/full"))
            .exits(2)
            .says("cannot write /dev/full");
    }
    for command in ["check a.txt", "stats a.txt", "show a.txt", "man"] {
        scratch
            .shell(&format!("sudoku-sieve {command} >/dev/full"))
            .exits(2)
            .says("standard output");
    }
}

#[test]
fn a_write_that_fails_part_way_leaves_the_old_output() {
    let scratch = Scratch::with("a.txt", lines(GOOD, 20_000));
    scratch.write("out", "old");
    scratch
        .shell("ulimit -f 200; sudoku-sieve clean a.txt -o out --report new")
        .exits(2)
        .says("cannot write out");
    assert_eq!(
        (scratch.read("out"), scratch.names()),
        ("old".into(), vec!["a.txt".into(), "out".into()])
    );
}

#[test]
fn a_closed_pipe_ends_the_run_quietly_and_not_with_success() {
    let scratch = Scratch::with("a.txt", lines(BAD, 50_000));
    let mut child = scratch.command("check a.txt").spawn().unwrap();
    child
        .stdout
        .take()
        .unwrap()
        .read_exact(&mut [0; 100])
        .unwrap();
    assert_eq!(
        Ran::from(child.wait_with_output().unwrap()).exits(2).err,
        ""
    );
}

#[test]
fn a_signal_during_a_write_leaves_the_old_output_and_nothing_else() {
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGKILL] {
        let scratch = Scratch::with("out", "old");
        let mut command = scratch.command("clean -o out --report new");
        // SAFETY: `signal` is async-signal-safe. A shell may have started the tests with SIGINT ignored.
        unsafe { command.pre_exec(|| Ok(_ = libc::signal(libc::SIGINT, libc::SIG_DFL))) };
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        // Far more than a pipe holds, so most has been cleaned by the time that this returns.
        let mut pipe = child.stdin.take().unwrap();
        pipe.write_all(lines(GOOD, 100_000).as_bytes()).unwrap();
        // SAFETY: the process is our child, and has not been waited for.
        unsafe { libc::kill(child.id() as i32, signal) };
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert_eq!(
            (scratch.read("out"), scratch.names()),
            ("old".into(), vec!["out".into()])
        );
    }
}

#[test]
fn outputs_keep_normal_permissions_and_follow_links() {
    let scratch = Scratch::with("a.txt", GOOD);
    scratch.write("real", "old");
    fs::set_permissions(scratch.path("real"), Permissions::from_mode(0o640)).unwrap();
    symlink("real", scratch.path("link")).unwrap();
    scratch
        .shell("umask 022; sudoku-sieve clean a.txt -o link --report new")
        .exits(0);
    let mode = |name| {
        fs::metadata(scratch.path(name))
            .unwrap()
            .permissions()
            .mode()
            & 0o777
    };
    assert_eq!(
        (mode("real"), mode("new"), scratch.read("real")),
        (0o640, 0o644, GOOD.into())
    );
    assert!(scratch.path("link").is_symlink());
    scratch
        .run("clean link -o real")
        .exits(2)
        .says("also an input");
}

#[test]
fn pipes_and_standard_streams_are_used_directly() {
    let scratch = Scratch::with("a.txt", GOOD);
    let script = "mkfifo in out; cat a.txt >in & cat out & sudoku-sieve clean in -o out && wait && test -p out";
    assert_eq!(scratch.shell(script).exits(0).out, GOOD);
    scratch
        .shell("echo first >log; sudoku-sieve clean a.txt -o /dev/stdout >>log")
        .exits(0);
    assert_eq!(scratch.read("log"), format!("first\n{GOOD}"));
}

#[test]
fn a_file_cut_while_it_is_read_is_trouble() {
    for (options, length) in [("", 0), ("", 82 * 150_000), ("--no-mmap", 82 * 150_000)] {
        let scratch = Scratch::with("a.txt", lines(BAD, 300_000));
        let mut child = scratch
            .command(&format!("check a.txt -j2 {options}"))
            .spawn()
            .unwrap();
        // The run has begun, and cannot get far until its report is read.
        child
            .stdout
            .as_mut()
            .unwrap()
            .read_exact(&mut [0; 1000])
            .unwrap();
        File::options()
            .write(true)
            .open(scratch.path("a.txt"))
            .unwrap()
            .set_len(length)
            .unwrap();
        Ran::from(child.wait_with_output().unwrap())
            .exits(2)
            .says("a.txt: ")
            .says("shrank");
    }
}

#[test]
fn a_read_error_names_its_line_and_keeps_the_findings_before_it() {
    struct Failing;
    impl Read for Failing {
        fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
            Err(std::io::Error::from_raw_os_error(libc::EIO))
        }
    }
    let text = lines(BAD, 5000);
    let (found, summary) = findings(
        &Sieve::new(),
        Input::reader("disk", text.as_bytes().chain(Failing)),
    );
    assert_eq!((found.len(), summary.complete), (5000, false));
    assert!(
        summary.errors[0]
            .to_string()
            .starts_with("disk: line 5001: "),
        "{:?}",
        summary.errors
    );
}

#[test]
fn a_file_too_large_to_map_is_read_instead() {
    let scratch = Scratch::with("a.txt", lines(GOOD, 1_500_000) + BAD);
    assert_eq!(
        scratch
            .shell("ulimit -v 110000; sudoku-sieve a.txt -j1")
            .exits(1)
            .rows("line"),
        ["1500001"]
    );
}

#[test]
fn threads_that_cannot_start_are_done_without() {
    let scratch = Scratch::with("a.txt", lines(GOOD, 20_000));
    let ran = scratch.shell("ulimit -v 400000; RUST_MIN_STACK=1000000000 sudoku-sieve a.txt -j8");
    ran.exits(0)
        .says("only 1 of 8 threads")
        .says("20,000 valid");
}

#[test]
fn running_out_of_memory_is_a_message() {
    let script = "sudoku-sieve generate -n 9000000 -q | (ulimit -v 70000; sudoku-sieve clean -j1 --duplicates exact -o out)";
    let scratch = Scratch::new();
    scratch.shell(script).exits(2).says("out of memory");
    assert!(scratch.names().is_empty());
}

#[test]
fn a_line_past_the_limit_is_refused_and_one_at_the_limit_is_an_entry() {
    for (length, code, words) in [(16 << 20, 1, "3 entries"), ((16 << 20) + 1, 2, "line 2: ")] {
        let scratch = Scratch::with("a.txt", format!("{GOOD}\n{}\n{GOOD}\n", "1".repeat(length)));
        for options in ["", "--no-mmap"] {
            scratch
                .run(&format!("a.txt {options}"))
                .exits(code)
                .says(words);
        }
    }
}

#[test]
fn link_loops_dead_links_and_odd_names_hide_no_other_file() {
    let scratch = Scratch::with("d/a.txt", BAD);
    scratch.write(std::ffi::OsStr::from_bytes(b"d/caf\xe9\x1b.txt"), BAD);
    symlink("..", scratch.path("d/up")).unwrap();
    let names = ["./d/a.txt", "./d/caf\u{fffd}\u{fffd}.txt"];
    assert_eq!(scratch.run(".").exits(1).says("loop").rows("file"), names);
    symlink("b", scratch.path("d/b")).unwrap();
    symlink("gone", scratch.path("d/c")).unwrap();
    assert_eq!(
        scratch
            .run(".")
            .exits(2)
            .says("d/b: ")
            .says("d/c: ")
            .rows("file"),
        names
    );
}

#[test]
fn an_unreadable_file_is_trouble() {
    // Opening this succeeds and reading it fails, even for root.
    let ran = Scratch::with("a.txt", BAD).run("/proc/self/mem a.txt");
    assert_eq!(
        ran.exits(2).says("/proc/self/mem: ").rows("file"),
        ["a.txt"]
    );
}

#[test]
fn old_files_come_back_if_one_output_cannot_get_its_name() {
    let scratch = Scratch::with("a.txt", "old\n");
    std::fs::create_dir(scratch.path("sub")).unwrap();
    let parts = "--into a.txt=1 --into new.txt=1 --into sub/b.txt=1";
    let mut command = scratch.command(&format!("split - {parts}"));
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    // This is more than a pipe holds, so the outputs are open once it has been written.
    let puzzles = crate::scratch::sample("puzzles.txt").repeat(20);
    pipe.write_all(&puzzles).unwrap();
    std::fs::remove_dir_all(scratch.path("sub")).unwrap();
    drop(pipe);
    Ran::from(child.wait_with_output().unwrap())
        .exits(2)
        .says("sub/b.txt");
    assert_eq!(scratch.read("a.txt"), "old\n");
    assert_eq!(scratch.names(), ["a.txt"]);
}

#[test]
fn a_replaced_file_keeps_its_own_acl_and_not_that_of_its_folder() {
    use rustix::fs::{XattrFlags, getxattr, setxattr};
    const OF_FILE: &str = "system.posix_acl_access";
    // The version, then a tag, rights and an id for the owner, one reader, the group, the mask and others.
    let acl_for = |reader: u32| {
        let rights = [
            (1, 6, !0),
            (2, 4, reader),
            (4, 0, !0),
            (16, 4, !0),
            (32, 0, !0),
        ];
        let words = rights.map(|(tag, rights, id): (u32, u32, u32)| [tag | rights << 16, id]);
        let words = [2].into_iter().chain(words.concat());
        Vec::from_iter(words.flat_map(u32::to_le_bytes))
    };
    let scratch = Scratch::with("in.txt", GOOD);
    scratch.write("d/plain.txt", "old");
    scratch.write("d/shared.txt", "old");
    let set = |path, name, reader| {
        setxattr(
            scratch.path(path),
            name,
            &acl_for(reader),
            XattrFlags::empty(),
        )
    };
    if set("d", "system.posix_acl_default", 1234) == Err(rustix::io::Errno::NOTSUP) {
        return;
    }
    set("d/shared.txt", OF_FILE, 5678).unwrap();
    for (path, expected) in [("d/plain.txt", None), ("d/shared.txt", Some(acl_for(5678)))] {
        scratch.run(&format!("clean in.txt -o {path}")).exits(0);
        let mut acl = [0; 256];
        let length = getxattr(scratch.path(path), OF_FILE, &mut acl[..]).ok();
        assert_eq!(length.map(|length| acl[..length].to_vec()), expected);
    }
}
