//! The manual's commands run as shown, and its links lead somewhere. CONTRIBUTING.md gives the rules for a page.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

use crate::support::{Outcome, Scratch, repository_path};

struct Block {
    language: String,
    /// The name that ends the sentence before it.
    file: Option<String>,
    text: String,
}

#[derive(Default)]
struct Page {
    path: PathBuf,
    blocks: Vec<Block>,
    links: Vec<String>,
    anchors: Vec<String>,
}

impl Page {
    fn read(path: &Path) -> Page {
        let source = fs::read_to_string(path).unwrap();
        let file_name = Regex::new(r"`([\w/]+\.\w+)`:\s*$").unwrap();
        let (mut page, mut text) = (Page { path: path.to_owned(), ..Page::default() }, String::new());
        for (event, range) in Parser::new_ext(&source, Options::ENABLE_TABLES).into_offset_iter() {
            match event {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                    let file = file_name.captures(&source[..range.start]).map(|found| found[1].to_owned());
                    page.blocks.push(Block { language: language.to_string(), file, text: String::new() });
                    text.clear();
                }
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.to_string());
                }
                Event::Text(part) | Event::Code(part) => text += &part,
                Event::End(TagEnd::CodeBlock) => page.blocks.last_mut().unwrap().text = text.clone(),
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&text)),
                _ => {}
            }
        }
        page
    }

    /// Gives the number of commands.
    fn run(&self) -> usize {
        let (scratch, mut count) = (Scratch::copy_of("examples", "examples"), 0);
        for Block { language, file, text } in &self.blocks {
            if language == "console" {
                for step in format!("\n{text}").split("\n$ ").skip(1) {
                    let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
                    self.run_command(&scratch, command, shown.trim_end());
                    count += 1;
                }
            } else if let Some(file) = file {
                scratch.write(file, text);
            } else {
                let call = text.lines().find(|line| line.trim_start_matches("$ ").starts_with("rilm "));
                assert_eq!(call, None, "{:?}: only the commands of a console block are run", self.path);
            }
        }
        count
    }

    fn run_command(&self, scratch: &Scratch, command: &str, shown: &str) {
        let mut bash = scratch.command_with_rilm_on_path("bash");
        bash.args(["-o", "pipefail", "-c", &format!("exec 2>&1; {command}")])
            .env("XDG_CACHE_HOME", scratch.path(".cache"));
        let Outcome { status, stdout, .. } = Outcome::of(&mut bash);
        let pattern = shown.split("...").map(regex::escape).collect::<Vec<_>>().join(".*");
        let is_as_shown = Regex::new(&format!("(?s)^{pattern}$")).unwrap().is_match(stdout.trim_end());
        assert!(is_as_shown, "{:?}: $ {command}\n{stdout}\nbut the page shows:\n{shown}", self.path);
        assert_eq!(status, i32::from(shown.contains("error")), "{:?}: $ {command}", self.path);
    }
}

/// As GitHub makes it from a heading.
fn anchor(heading: &str) -> String {
    heading.to_lowercase().replace(|c: char| !c.is_alphanumeric() && !"-_ ".contains(c), "").replace(' ', "-")
}

fn pages_in(folder: &str) -> impl Iterator<Item = Page> {
    let paths = fs::read_dir(repository_path(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension() == Some("md".as_ref())).map(|path| Page::read(&path))
}

fn pages() -> impl Iterator<Item = Page> {
    pages_in(".").chain(pages_in("docs"))
}

#[test]
fn commands_print_what_the_pages_show() {
    assert!(pages().map(|page| page.run()).sum::<usize>() > 0);
}

#[test]
fn links_and_anchors_resolve() {
    for page in pages() {
        for link in page.links.iter().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            let is_there =
                target.exists() && (anchor.is_empty() || Page::read(&target).anchors.contains(&anchor.into()));
            assert!(is_there, "{:?} links to {link}", page.path);
        }
    }
}

#[test]
fn the_readme_links_every_page() {
    let links = Page::read(&repository_path("README.md")).links;
    for page in pages_in("docs") {
        assert!(links.iter().any(|link| page.path.ends_with(link)), "{:?}", page.path);
    }
}

#[test]
fn one_page_lists_every_command() {
    let page = fs::read_to_string(repository_path("docs/commands.md")).unwrap();
    let help = Scratch::with(&[]).rilm(&["--help"]).exits(0).says("Commands:\n  check").stdout;
    let commands = Regex::new(r"(?m)^  (\w+)").unwrap();
    for command in commands.captures_iter(&help).filter(|found| &found[1] != "help") {
        assert!(page.contains(&format!("| `rilm {}", &command[1])), "{}", &command[1]);
    }
}
