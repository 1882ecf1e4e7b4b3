//! Colours and spacing.

use egui::{Color32, CornerRadius, FontId, Frame, Margin, TextStyle};

/// Occlusion on, and whatever is well.
pub const ON: Color32 = Color32::from_rgb(84, 214, 160);
/// Occlusion off, and whatever deserves a look.
pub const OFF: Color32 = Color32::from_rgb(245, 176, 88);
pub const BAD: Color32 = Color32::from_rgb(255, 92, 120);
pub const PANEL: Color32 = Color32::from_rgb(24, 27, 34);
pub const WELL: Color32 = Color32::from_rgb(15, 17, 22);

pub fn side_color(is_on: bool) -> Color32 {
    if is_on { ON } else { OFF }
}

/// The backing of text over the picture.
pub fn card() -> Frame {
    Frame::new().fill(PANEL.gamma_multiply(0.94)).corner_radius(6).inner_margin(Margin::symmetric(10, 7))
}

pub fn apply(context: &egui::Context) {
    let (name, mut fonts) = ("text".to_owned(), egui::FontDefinitions::empty());
    fonts
        .font_data
        .insert(name.clone(), egui::FontData::from_static(epaint_default_fonts::UBUNTU_LIGHT).into());
    fonts.families.values_mut().for_each(|family| family.push(name.clone()));
    context.set_fonts(fonts);
    context.set_theme(egui::Theme::Dark);
    // Laying out also steers the camera, so it must happen once a frame.
    context.options_mut(|options| options.max_passes = std::num::NonZeroUsize::MIN);
    context.all_styles_mut(|style| {
        style.spacing.item_spacing = egui::vec2(7.0, 6.0);
        style.spacing.button_padding = egui::vec2(7.0, 3.0);
        style.spacing.indent = 14.0;
        style.spacing.scroll = egui::style::ScrollStyle::thin();
        style.interaction.selectable_labels = false;
        style.text_styles.insert(TextStyle::Small, FontId::proportional(11.5));
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, WELL);
        visuals.indent_has_left_vline = false;
        visuals.selection.bg_fill = Color32::from_rgb(32, 98, 78);
        visuals.selection.stroke.color = Color32::WHITE;
        visuals.weak_text_color = Some(Color32::from_rgb(146, 154, 170));
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke.color = Color32::from_rgb(44, 49, 60);
        widgets.inactive.bg_fill = Color32::from_rgb(46, 52, 64);
        widgets.inactive.weak_bg_fill = widgets.inactive.bg_fill;
        for look in [&mut widgets.noninteractive, &mut widgets.inactive] {
            look.fg_stroke.color = Color32::from_rgb(218, 223, 232);
            look.corner_radius = CornerRadius::same(4);
        }
    });
}
