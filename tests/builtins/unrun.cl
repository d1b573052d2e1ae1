// What has no result to compare, in the forms that the test of every name does not try.
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

__kernel void images(__read_only image2d_t flat, read_only image3d_t deep, write_only image2d_t out, sampler_t given) {
    int2 at = (int2)(get_global_id(0), get_global_id(1)) % get_image_dim(flat);
    float4 texel = read_imagef(flat, nearest, at) + read_imagef(deep, given, (float4)(0.5f)) + read_imagef(flat, at);
    write_imagef(out, at, texel * get_image_width(flat));
    write_imageui(out, at + 1, read_imageui(flat, CLK_FILTER_NEAREST, at));
}

__kernel void copies(__global float4* data) {
    __local float4 tile[64];
    event_t done = async_work_group_strided_copy(tile, data, 64, 2, 0);
    wait_group_events(1, &done);
    async_work_group_copy(data, tile, 64, 0);
}
