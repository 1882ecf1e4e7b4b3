//! Uploads an image with its mipmaps.

use std::borrow::Cow;
use std::sync::LazyLock;

use glam::Vec4;

use crate::core::error::Error;
use crate::render::material::Image;

static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| match byte as f32 / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        value => ((value + 0.055) / 1.055).powf(2.4),
    })
});

/// An image too large for the device loses its finest levels.
pub(super) fn upload(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    image: &Image,
) -> Result<wgpu::TextureView, Error> {
    let Image { width, height, rgba } = image;
    if rgba.is_empty() || rgba.len() as u128 != u128::from(*width) * u128::from(*height) * 4 {
        return Err(Error::Invalid(format!("{} bytes are not a {width}x{height} RGBA image", rgba.len())));
    }
    let limits = device.limits();
    let mut level = Cow::Borrowed(image);
    while level.width.max(level.height) > limits.max_texture_dimension_2d
        || level.rgba.len() as u64 > limits.max_buffer_size / 2
    {
        level = Cow::Owned(halve(&level));
    }
    let extent =
        |image: &Image| wgpu::Extent3d { width: image.width, height: image.height, depth_or_array_layers: 1 };
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("occlux image"),
        size: extent(&level),
        mip_level_count: extent(&level).max_mips(wgpu::TextureDimension::D2),
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8UnormSrgb,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    });
    for mip_level in 0..texture.mip_level_count() {
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(level.width * 4), ..Default::default() };
        queue.write_texture(
            wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() },
            &level.rgba,
            layout,
            extent(&level),
        );
        level = Cow::Owned(halve(&level));
    }
    Ok(texture.create_view(&Default::default()))
}

/// Averages in linear light, weighting by alpha so that the colour of clear texels does not bleed.
fn halve(image: &Image) -> Image {
    let [from_width, from_height] = [image.width, image.height].map(|size| size as usize);
    let [width, height] = [from_width, from_height].map(|size| (size / 2).max(1));
    let (texels, linear) = (image.rgba.as_chunks::<4>().0, &*LINEAR);
    let encode = |value: f32| {
        let above = linear.partition_point(|&step| step < value).clamp(1, 255);
        (above - usize::from(value - linear[above - 1] < linear[above] - value)) as u8
    };
    let mut rgba = Vec::with_capacity(width * height * 4);
    for (y, x) in (0..height).flat_map(|y| (0..width).map(move |x| (y, x))) {
        let (mut sum, mut alpha, mut count) = (Vec4::ZERO, 0, 0);
        for row in y * from_height / height..(y + 1) * from_height / height {
            for &[r, g, b, a] in
                &texels[row * from_width..][x * from_width / width..(x + 1) * from_width / width]
            {
                let [r, g, b] = [r, g, b].map(|byte| linear[usize::from(byte)]);
                sum += Vec4::new(r, g, b, 1.0) * (f32::from(a) + 1.0);
                (alpha, count) = (alpha + u32::from(a), count + 1);
            }
        }
        rgba.extend((sum.truncate() / sum.w).to_array().map(encode));
        rgba.push(((alpha + count / 2) / count) as u8);
    }
    Image::new(width as u32, height as u32, rgba)
}

#[test]
fn black_and_white_average_in_linear_light_and_clear_texels_do_not_tint() {
    assert_eq!(halve(&Image::new(2, 1, vec![0, 0, 0, 255, 255, 255, 255, 255])).rgba, [188, 188, 188, 255]);
    let fringe = halve(&Image::new(1, 3, [[255, 0, 0, 255], [0, 255, 0, 0], [255, 0, 0, 255]].concat()));
    assert!(fringe.rgba[0] == 255 && fringe.rgba[1] < 10 && fringe.rgba[3] == 170, "{fringe:?}");
}
