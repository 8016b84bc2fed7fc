//! The results in each format. File names are text in all of them, whatever they hold.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::Finding;
use crate::report::{Terminal, counted, printable};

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
        Format::Junit => return terminal.print(junit(results, failed)),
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

fn junit(results: &[Checked], failed: usize) -> String {
    let escaped = |text: String| {
        let entities = [
            ('&', "&amp;"),
            ('<', "&lt;"),
            ('>', "&gt;"),
            ('"', "&quot;"),
            ('\u{fffe}', "?"),
            ('\u{ffff}', "?"),
        ];
        entities
            .iter()
            .fold(printable(text), |text, (letter, entity)| text.replace(*letter, entity))
    };
    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
    xml += &format!(
        "  <testsuite name=\"mfv validate\" tests=\"{}\" failures=\"{failed}\">\n",
        results.len()
    );
    for result in results {
        xml += &format!(
            "    <testcase classname=\"mfv\" name=\"{}\">",
            escaped(result.path.display().to_string())
        );
        for finding in &result.findings {
            xml += &format!(
                "<failure type=\"{}\" message=\"{}\"/>",
                finding.code,
                escaped(finding.to_string())
            );
        }
        xml += "</testcase>\n";
    }
    xml + "  </testsuite>\n</testsuites>"
}
