//! Looking at a clip before it is packed, to decide what to store.

mod limits;
mod reel;
mod sample;
mod survey;
mod trials;

use anyhow::Result;
use mfv_format::{AlphaMode, Layout, Rect};

pub use limits::check_canvas;
pub use reel::Reel;

use self::{
    sample::Sample,
    survey::Survey,
    trials::{Trial, candidates, try_recipe},
};
use crate::{
    normalize::Clip,
    notices::Notices,
    pack::{Recipe, plan_layout},
    progress::{Progress, Stage},
    settings::{Packing, Rate, Settings, Store},
    target::Target,
};

/// A layout, with the reasons for it in words.
#[derive(Clone)]
pub struct Choice {
    pub layout: Layout,
    pub reasons: Vec<String>,
}

pub struct Analysis<'a> {
    pub reel: Reel<'a>,
    settings: &'a Settings,
    sample: Sample,
    /// What may be stored. Never empty.
    options: Vec<(Recipe, Layout)>,
}

impl<'a> Analysis<'a> {
    /// With `looks_at_all`, every frame is decoded even if fewer would settle the matter.
    pub fn of(
        clip: &'a Clip,
        settings: &'a Settings,
        looks_at_all: bool,
        progress: &dyn Progress,
        notices: &mut Notices,
    ) -> Result<Self> {
        let (has_alpha, is_tuned) =
            (clip.alpha() != AlphaMode::Opaque, settings.packing == Packing::Tuned);
        let is_open =
            settings.trims || settings.store == Store::Auto || settings.alpha_scale.is_none();
        let needs_all = has_alpha && is_open || settings.rate.is_goal();
        // Plain packing keeps hidden colour, which the spool does not.
        let mut reel =
            if needs_all && is_tuned { Reel::spooling(clip) } else { Reel::direct(clip) };
        let (mut survey, sample) =
            (Survey::default(), Sample::of(clip.picture_count(), settings.effort));
        if has_alpha || needs_all || looks_at_all {
            progress.start(Stage::Analyzing, clip.timeline().frame_count());
            for (index, frame) in clip.frames()?.enumerate() {
                let frame = reel.compact(frame?);
                survey.add(&frame, clip.placement(), reel.visible_area(&frame));
                reel.record(index, &frame, sample.contains(index));
                progress.advance(frame.repeats)?;
                if !needs_all && !looks_at_all && survey.knows_the_alpha() {
                    break;
                }
            }
        }
        survey.report(clip, settings, notices);
        let has_seen_all = survey.shown.len() == clip.picture_count();
        let sample = if has_seen_all { sample.showing(&survey.shown) } else { sample };

        let display = clip.display_size();
        let content = if settings.trims && !survey.is_solid() {
            survey.content(display)
        } else {
            Rect::from(display)
        };
        let recipes = match settings.store {
            _ if survey.is_solid() => vec![Recipe {
                store: AlphaMode::Opaque,
                alpha_scale: 1.0,
                rgb_scale: settings.rgb_scale,
            }],
            Store::Keep => candidates(&[clip.alpha()], settings),
            Store::Straight => candidates(&[AlphaMode::Straight], settings),
            Store::Premultiplied => candidates(&[AlphaMode::Premultiplied], settings),
            Store::Auto if survey.has_emission(clip) => {
                candidates(&[AlphaMode::Premultiplied], settings)
            }
            Store::Auto => candidates(&[AlphaMode::Straight, AlphaMode::Premultiplied], settings),
        };
        let options = playable(
            recipes,
            |recipe| plan_layout(display, content, recipe, clip.timeline().rate(), settings),
            clip,
        )?;
        Ok(Self { reel, settings, sample, options })
    }

    /// The best of the options for encoding at about this CRF.
    pub fn choose(&self, crf: f32, progress: &dyn Progress) -> Result<Choice> {
        let mut choice = Choice { layout: self.options[0].1, reasons: Vec::new() };
        let (content, display) = (choice.layout.content_rect(), choice.layout.display_size());
        if content.size() != display {
            choice.reasons.push(format!("trimmed to {content}: the rest is clear in every frame"));
        }
        if self.options.len() > 1 {
            let try_option = |option: &(Recipe, Layout)| {
                try_recipe(*option, (&self.reel, &self.sample), crf, self.settings, progress)
            };
            let mut trials = self.options.iter().map(try_option).collect::<Result<Vec<_>>>()?;
            trials.sort_by(|a, b| a.cost.total_cmp(&b.cost));
            choice.layout = trials[0].layout;
            choice.reasons.push(reason(&trials[0], &trials[1]));
        }
        Ok(choice)
    }

    /// The CRF to choose at before anything has been encoded.
    pub fn first_crf(&self) -> f32 {
        match self.settings.rate {
            Rate::Crf(crf) => crf,
            _ => 26.0,
        }
    }
}

/// The recipes that can be laid out, less those that fewer decoders could play than the first.
fn playable(
    recipes: Vec<Recipe>,
    plan: impl Fn(Recipe) -> Result<Layout>,
    clip: &Clip,
) -> Result<Vec<(Recipe, Layout)>> {
    let first = plan(recipes[0])?;
    let plays_on = |layout: &Layout, target: Target| {
        target.limits().admit(layout.encoded_size(), clip.timeline().rate())
    };
    let is_as_playable = |layout: &Layout| {
        [Target::Desktop, Target::Mobile]
            .into_iter()
            .all(|target| plays_on(layout, target) || !plays_on(&first, target))
    };
    let options = recipes.into_iter().filter_map(|recipe| Some((recipe, plan(recipe).ok()?)));
    Ok(options.filter(|(_, layout)| is_as_playable(layout)).collect())
}

fn reason(best: &Trial, next: &Trial) -> String {
    let describe = |Trial { recipe, bytes, score, .. }: &Trial| {
        format!(
            "{} with mask scale {} ({score:.1} dB, {bytes:.0} bytes a frame)",
            recipe.store, recipe.alpha_scale
        )
    };
    format!("chose {} over {} in a trial", describe(best), describe(next))
}

impl Choice {
    pub fn report(&self, settings: &Settings, notices: &mut Notices) {
        notices.notes.extend(self.reasons.iter().cloned());
        let wanted = f64::from(self.layout.content_rect().width) * settings.rgb_scale;
        if f64::from(self.layout.rgb_rect().width) + 1.0 < wanted {
            notices.note(format!(
                "colour is stored at {} to fit the decoder",
                self.layout.rgb_rect().size()
            ));
        }
    }
}
