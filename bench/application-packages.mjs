// Real applications and templates on npm.

export const PACKAGES = `@blitzjs/generator@3.0.2 cra-template-must-have-libraries@17.0.100
  cra-template-quickstart-redux@1.3.4 cra-template-rb@1.2.6 create-react-admin@5.15.0
  create-redwood-app@8.9.0 create-sitecore-jss@23.0.0 express-generator-typescript@2.8.1
  generator-express-no-stress@6.0.0 generator-express-no-stress-typescript@11.2.2
  typescript-express-starter@9.2.0 @backstage/create-app@0.9.2 @shopify/cli-hydrogen@12.0.2
  @vendure/create@3.7.3 create-cloudflare@2.67.4 create-eth@0.0.65 create-nocobase-app@2.2.15
  create-strapi-app@5.55.0 create-t3-app@7.40.0 generator-jhipster@8.11.0 generator-rest@0.17.0
  umami@2.10.0 uptime-kuma@2.0.0-dev.0 verdaccio@6.8.0`.split(/\s+/);
