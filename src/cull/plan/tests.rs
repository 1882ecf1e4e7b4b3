//! A plan needs no device, so each decision is tested alone.

use super::*;

/// A steady `hybrid` frame of a heavy scene that has proxies, as `change` leaves it.
fn plan(payoff: &Payoff, change: impl FnOnce(&mut Situation<'_>)) -> FramePlan {
    let mut totals = Totals::default();
    (totals.instances, totals.proxies, totals.cost) = (1000, 10, 1 << 20);
    let mut situation = Situation {
        device: wgpu::DeviceType::Cpu,
        settings: Mode::Hybrid.into(),
        totals: &totals,
        regions: 4,
        frame: 10,
        pixels: 1280 * 720,
        samples: 1,
        can_read_samples: true,
        has_pixel_level: false,
        lights: 0,
        is_cut: false,
        uncovered_cost: 0,
        has_history: true,
        has_readers: false,
        has_receivers: false,
        filters: Filters::default(),
        payoff,
    };
    change(&mut situation);
    FramePlan::new(situation)
}

fn goals(plan: FramePlan) -> Vec<Goal> {
    [plan.proxies, Some(plan.first), plan.second].into_iter().flatten().map(|step| step.goal).collect()
}

/// One whose last retest was in frame 9, and whose retests have saved nothing.
fn backed_off() -> Payoff {
    let mut payoff = Payoff::default();
    (0..2).for_each(|_| payoff.learn_from_retest(0, 100));
    payoff.note_retest(9, 1000);
    payoff
}

#[test]
fn a_steady_frame_predicts_from_history_and_retests_against_the_target() {
    let plan = plan(&Payoff::default(), |_| {});
    assert_eq!(goals(plan), [Goal::PredictFromHistory, Goal::Retest]);
    assert_eq!((plan.first.occluder, plan.second.unwrap().occluder), (None, Some(DepthSource::Target)));
}

#[test]
fn a_cut_and_a_frame_with_no_history_start_from_proxies() {
    let payoff = Payoff::default();
    for plan in [plan(&payoff, |it| it.is_cut = true), plan(&payoff, |it| it.has_history = false)] {
        assert_eq!(goals(plan), [Goal::SelectProxies, Goal::PredictAtCut, Goal::Retest]);
        assert_eq!(plan.first.occluder, Some(DepthSource::Proxies));
    }
}

#[test]
fn a_frame_starts_from_proxies_only_if_what_is_uncovered_would_cost_more_than_they_do() {
    let methods = [1000, 100_000].map(|cost| plan(&Payoff::default(), |it| it.uncovered_cost = cost).method);
    assert_eq!(methods, [Method::PredictFromHistory, Method::PredictFromProxies]);
}

#[test]
fn only_hybrid_has_a_second_step_and_only_off_skips_the_frustum() {
    for (mode, expected) in [
        (Mode::Off, &[Goal::Decide][..]),
        (Mode::Frustum, &[Goal::Decide]),
        (Mode::Proxy, &[Goal::SelectProxies, Goal::Decide]),
        (Mode::Late, &[Goal::SelectProxies, Goal::Decide]),
    ] {
        let plan = plan(&Payoff::default(), |it| it.settings = mode.into());
        assert_eq!((&goals(plan)[..], plan.first.tests_frustum), (expected, mode != Mode::Off));
    }
}

#[test]
fn a_view_that_has_backed_off_estimates_only_every_sixth_frame() {
    assert_eq!(goals(plan(&backed_off(), |it| it.frame = 14)), [Goal::Decide]);
    assert_eq!(goals(plan(&backed_off(), |it| it.frame = 15)), [Goal::Decide, Goal::Estimate]);
}

#[test]
fn a_cut_a_reader_many_lights_or_the_setting_ends_backing_off() {
    let changes: [fn(&mut Situation<'_>); 4] = [
        |it| it.lights = 100,
        |it| it.is_cut = true,
        |it| it.has_readers = true,
        |it| it.settings.always_cull = true,
    ];
    for change in changes {
        assert!(plan(&backed_off(), change).method.has_second_phase());
    }
}

#[test]
fn samples_that_the_device_cannot_read_leave_only_the_frustum() {
    let plan = plan(&Payoff::default(), |it| (it.samples, it.can_read_samples) = (4, false));
    assert_eq!((plan.method, goals(plan)), (Method::Frustum, vec![Goal::Decide]));
}

#[test]
fn the_bake_refuses_no_proxy_but_rooms_do() {
    let filters = Filters { rooms: true, refusal: Some(Refusal::Baked) };
    let plan = plan(&Payoff::default(), |it| (it.filters, it.is_cut) = (filters, true));
    assert_eq!(plan.proxies.unwrap().filters, Filters { rooms: true, refusal: None });
    assert_eq!([plan.first.filters, plan.second.unwrap().filters], [filters; 2]);
}

#[test]
fn simplified_surfaces_turn_all_that_trusts_walls_into_hybrid() {
    for (asked, safe) in
        [("proxy", "hybrid"), ("baked+portal", "hybrid"), ("frustum", "frustum"), ("off", "off")]
    {
        let asked: Settings = asked.parse().unwrap();
        assert_eq!(safe_settings(asked, true).to_string(), safe);
        assert_eq!(safe_settings(asked, false), asked);
    }
}

#[test]
fn a_discrete_gpu_must_save_more_than_a_software_adapter_for_a_cut_to_start_culling() {
    let mut totals = Totals::default();
    (totals.instances, totals.cost) = (1000, 100_000 / u64::from(crate::cull::scene::rows::COST_UNIT));
    let totals: &'static Totals = Box::leak(Box::new(totals));
    let [software, discrete] = [wgpu::DeviceType::Cpu, wgpu::DeviceType::DiscreteGpu].map(|device| {
        plan(&backed_off(), |it| (it.device, it.totals, it.is_cut) = (device, totals, true)).method
    });
    assert!(software != Method::BackedOff && discrete == Method::BackedOff, "{software:?}, {discrete:?}");
}
