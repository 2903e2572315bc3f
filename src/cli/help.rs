//! Help in the interface's language. Its English is the doc comments that clap reads, and its
//! catalogue is `options.po`.

use crate::wording::{tr, translated};
use clap::builder::StyledStr;
use clap::{Arg, Command};

/// `command` and all its subcommands, translated.
pub fn translate(mut command: Command) -> Command {
    // Building adds `--help`, `--version` and `help`, which need translating too.
    command.build();
    translate_command(command)
}

fn translate_command(mut command: Command) -> Command {
    if let Some(about) = command.get_about().map(translate_text) {
        command = command.about(about);
    }
    if let Some(about) = command.get_long_about().map(translate_text) {
        command = command.long_about(about);
    }
    let style = *command.get_styles().get_usage();
    let usage = tr!("Usage");
    let template = format!(
        "{{about-with-newline}}\n{style}{usage}:{style:#} {{usage}}\n\n{{all-args}}{{after-help}}"
    );
    command
        .help_template(template)
        .subcommand_help_heading(translated("Commands"))
        .mut_args(translate_argument)
        .mut_subcommands(translate_command)
}

fn translate_argument(argument: Arg) -> Arg {
    let heading = match argument.get_help_heading() {
        Some(heading) => heading,
        None if argument.is_positional() => "Arguments",
        None => "Options",
    };
    let heading = translated(heading).to_owned();
    let mut parts = Vec::from_iter(argument.get_help().map(translate_text));
    if !argument.get_action().takes_values() {
        return argument.help(parts.concat()).help_heading(heading);
    }

    // clap has no way to reword what it adds in square brackets.
    if let Some(value) = argument.get_default_values().first() {
        parts.push(tr!("[default: {value}]", value = value.display()));
    }
    let values = argument.get_possible_values();
    let names: Vec<&str> = values.iter().map(|value| value.get_name()).collect();
    if !names.is_empty() {
        parts.push(tr!("[possible values: {names}]", names = names.join(", ")));
    }
    argument
        .help(parts.join(" "))
        .help_heading(heading)
        .hide_default_value(true)
        .hide_possible_values(true)
}

fn translate_text(english: &StyledStr) -> String {
    translated(&english.to_string()).into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::args::Cli;
    use crate::wording::Language;
    use clap::CommandFactory;
    use std::collections::BTreeSet;

    fn collect_texts(command: &Command, texts: &mut BTreeSet<String>) {
        let abouts = [command.get_about(), command.get_long_about()];
        texts.extend(abouts.into_iter().flatten().map(StyledStr::to_string));
        texts.extend(command.get_after_help().map(StyledStr::to_string));
        for argument in command.get_arguments() {
            texts.extend(argument.get_help().map(StyledStr::to_string));
            texts.extend(argument.get_long_help().map(StyledStr::to_string));
            texts.extend(argument.get_help_heading().map(String::from));
        }
        for subcommand in command.get_subcommands() {
            collect_texts(subcommand, texts);
        }
    }

    #[test]
    fn the_catalogue_has_each_text_of_the_help_and_no_other() {
        Language::Japanese.show_in_this_test();
        let mut command = Cli::command();
        command.build();
        let mut texts = BTreeSet::from(["Commands", "Arguments", "Options"].map(String::from));
        collect_texts(&command, &mut texts);
        // The others are made with `tr!`, and are Japanese already.
        texts.retain(|text| text.is_ascii());

        let template = include_bytes!("../../assets/locales/en/options.pot");
        let catalogue = polib::po_file::parse_from_reader(&template[..]).unwrap();
        let keys = catalogue.messages().map(|message| message.msgid().into());
        let keys: BTreeSet<String> = keys.collect();
        let differing: Vec<_> = texts.symmetric_difference(&keys).collect();
        assert!(differing.is_empty(), "{differing:#?}");
    }
}
