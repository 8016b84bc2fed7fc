//! The results in each format. File names are text in all of them, whatever they hold.

use std::path::PathBuf;

use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use serde_json::json;

use crate::{
    commands::finding::Finding,
    report::{Terminal, counted, printable},
};

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Format {
    Text,
    Json,
    Junit,
    Github,
}

pub(super) struct Checked {
    pub(super) path: PathBuf,
    pub(super) findings: Vec<Finding>,
}

impl Checked {
    pub(super) fn is_valid(&self) -> bool {
        self.findings.is_empty()
    }
}

pub(super) fn print(results: &[Checked], format: Format, terminal: &Terminal) -> Result<()> {
    let failed = results.iter().filter(|result| !result.is_valid()).count();
    let line: fn(&Checked, &Finding) -> String = match format {
        Format::Junit => return terminal.print(junit(results)?.trim_end()),
        Format::Json => {
            let files = results.iter().map(|result| {
                json!({"file": result.path.display().to_string(), "valid": result.is_valid(), "findings": result.findings})
            });
            return terminal
                .print_json(&json!({"valid": failed == 0, "files": Vec::from_iter(files)}));
        }
        Format::Text => |result, finding| {
            printable(format!("{}: [{}] {finding}", result.path.display(), finding.code))
        },
        Format::Github => annotation,
    };
    for result in results {
        result.findings.iter().try_for_each(|finding| terminal.print(line(result, finding)))?;
    }
    if terminal.is_quiet {
        return Ok(());
    }
    terminal.print(format_args!("{} checked, {failed} failed", counted(results.len(), "file")))
}

/// A workflow command of GitHub Actions.
fn annotation(result: &Checked, finding: &Finding) -> String {
    let data = |text: String| {
        printable(text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
    };
    let file = data(result.path.display().to_string());
    let property = file.replace(':', "%3A").replace(',', "%2C");
    format!("::error file={property},title={}::{file}: {}", finding.code, data(finding.to_string()))
}

/// A test case has one failure at most, so that holds all of a file's findings.
fn junit(results: &[Checked]) -> Result<String> {
    // XML cannot hold these two characters, even escaped.
    let legal = |text: String| printable(text).replace(['\u{fffe}', '\u{ffff}'], "?");
    let mut suite = TestSuite::new("mfv validate");
    for Checked { path, findings } in results {
        let mut status = TestCaseStatus::success();
        if let Some(first) = findings.first() {
            let lines =
                findings.iter().map(|finding| legal(format!("[{}] {finding}", finding.code)));
            status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            status.set_type(first.code);
            status.set_message(legal(first.to_string()));
            status.set_description(Vec::from_iter(lines).join("\n"));
        }
        let mut case = TestCase::new(legal(path.display().to_string()), status);
        case.set_classname("mfv");
        suite.add_test_case(case);
    }
    Ok(Report::new("mfv").add_test_suite(suite).to_string()?)
}
